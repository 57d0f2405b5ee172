# Snakemake reads this on every run of the workflow.
keep-going: true
rerun-incomplete: true
