# Needs snakemake-executor-plugin-slurm. Add slurm_account and slurm_partition to the default
# resources if your cluster asks for them.
executor: slurm
jobs: 100
retries: 2
latency-wait: 60

# A job that was killed gets more memory and time on its next attempt.
default-resources:
  mem_mb: 4000 * attempt
  runtime: 120 * attempt
