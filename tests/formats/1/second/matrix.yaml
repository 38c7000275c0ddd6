models:
  asset:
    path: ../cases/archived/asset
    tf: 2.22.0
    baseline: 2.22.0
    env: {TF_CPP_MIN_LOG_LEVEL: 2}
    waive: {reason: It is a sample., until: 2099-01-01}
