"""The stages of an analysis, in the order of the work. They alone wire its steps together."""

from rfviz.analysis.stages.reading import *
from rfviz.analysis.stages.filling import *
from rfviz.analysis.stages.grouping import *
from rfviz.analysis.stages.checking import *
from rfviz.analysis.stages.describing import *
from rfviz.analysis.stages.assigning import *
