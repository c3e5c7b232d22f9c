"""The Compare workspace: several strategies over paired repeats."""
