"""Questions answered from measurements: backports, bisect, diff, accept, repro."""
