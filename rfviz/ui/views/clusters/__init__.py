"""The Clusters page's views. The Proximity page has the workbench too."""
