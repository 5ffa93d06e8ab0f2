"""The settings, the stages that follow from them, new rows and the project file."""
