"""One small tree that gives every row a cluster, to take away to a CRM or a questionnaire."""
