"""Surveys."""

from rfviz.fields.field import Field

SURVEY = Field("survey", "Survey", "a survey", rules_class=f"{__name__}.rules:SurveyRules")
