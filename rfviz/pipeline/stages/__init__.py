"""The stages of an analysis, and the only place where they are wired together."""

from rfviz.pipeline.stages.assigning import assigner, assignment, matched, new_positions, new_table
from rfviz.pipeline.stages.checking import (
    direct,
    doubtful_rows,
    drivers,
    filled_shares,
    resamples,
    rivals,
    silhouettes,
    stability,
    stability_by_k,
)
from rfviz.pipeline.stages.describing import (
    annotations,
    compared,
    exceedances,
    names,
    outcomes,
    profiles,
    reported,
    rules,
    weights,
)
from rfviz.pipeline.stages.filling import (
    accuracy,
    filling_plan,
    gap_account,
    imputation,
    missingness,
)
from rfviz.pipeline.stages.grouping import (
    borders,
    clumps,
    clustering,
    evidence,
    heatmap,
    islands,
    ladder,
    landmarks,
    main_map,
    merged,
    parts,
    scan,
    spectral,
    structure,
    suggestion,
    unfitted,
    verdict,
)
from rfviz.pipeline.stages.growing import diagnostics, forest, guide, mds, umap_2d, umap_3d
from rfviz.pipeline.stages.monitoring import (
    background,
    coordinates,
    moves,
    new_exceedances,
    places,
    samples,
    sites,
    trends,
    water_types,
)
from rfviz.pipeline.stages.reading import (
    adjustment,
    as_read,
    codes,
    features,
    field,
    in_use,
    labels,
    noun,
    prepared,
    repeated_site,
    row_names,
    selection,
    shared_ions,
    suggested_roles,
    table,
    visits,
)
