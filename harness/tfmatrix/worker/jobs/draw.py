"""Draw graphs for `hunt`. The job needs an environment only for its numpy."""

from __future__ import annotations

import json
import os

from ..job import Job
from ..random_graphs.growing import grow
from ..random_graphs.messages import GRAPHS, GRAPHS_FILE, Drawing


def run(job: Job[Drawing]) -> None:
    numbers = range(job.args.first, job.args.first + job.args.count)
    graphs = [[vars(node) for node in grow(job.args.seed, number)] for number in numbers]
    os.mkdir(os.path.join(job.output, GRAPHS))
    with open(os.path.join(job.output, GRAPHS, GRAPHS_FILE), "w") as file:
        file.write(json.dumps(graphs))
