"""What pages, the API and commands all call. Callers check the role first, with `access.enter`."""
