format: 1
default_profile: sample
profiles:
  sample:
    tf: [2.10.0, 2.15.1]
    writers: 2.15.1
    cases: cases/every_step.yaml
    devices: [cpu, quiet]
    backend: venv
    include: chained
  chained:
    tf: 2.15.1
    cases: cases/every_step.yaml
    all_pairs: true
    all_releases: false
    steps: [load]
  backported: {tf: latest, ledger: results/backports.json}
timeout: 2m
memory: 4GB
backend: auto
cache_budget: 40GB
devices:
  quiet: {tf: 2.11.., replicas: 1, gpu: false, tf32: false, variables: {TF_CPP_MIN_LOG_LEVEL: 2}}
docker:
  base: python:{python}-slim
  cuda_images: [{tf: 2.10, image: "nvidia/cuda:11.2.2-cudnn8-devel-ubuntu20.04"}]
toolchains:
  mine:
    readers: 2.15
    hosted_importer: iree-tools-tf==20231218.742
    packages: [iree-compiler==20231218.742, iree-runtime==20231218.742]
    python: 3.11
    as_of: 2023-12-26
    flags: [--iree-input-type=stablehlo]
