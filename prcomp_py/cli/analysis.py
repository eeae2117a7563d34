"""One run of the command, from the table to the printed fit."""

import warnings
from argparse import Namespace

import prcomp_py
from prcomp_py.cli.messages import FITTING_OPTIONS, in_flags, tell
from prcomp_py.cli.outputs import planned_outputs, write_outputs
from prcomp_py.cli.table import load_table
from prcomp_py.errors import PrcompWarning, counted, listed

_R_DISAGREES = 3


def analyse(args: Namespace) -> int:
    """Fit, write and print; return the exit status."""
    outputs = planned_outputs(args)
    table = load_table(args)
    data = (table,) if args.formula is None else (args.formula, table)
    options = {name: vars(args)[name] for name in FITTING_OPTIONS}
    needs_scores = bool(outputs.keys() & {"scores", "biplot", "rds"})
    fit = prcomp_py.prcomp(*data, retx=needs_scores, **options)
    # Without the flag, a formula drops rows with a warning of its own.
    if args.na_action and fit.na_action is not None and len(fit.na_action):
        tell(f"dropped {counted(len(fit.na_action), 'row')} with gaps: {listed(fit.na_action)}")
    status = 0
    if args.compare_r:
        # The fit above has given its warnings already.
        with warnings.catch_warnings(action="ignore", category=PrcompWarning):
            comparison = prcomp_py.compare_with_r(*data, rscript=args.rscript, **options)
        report, status = in_flags(str(comparison)), 0 if comparison.agrees else _R_DISAGREES
    else:
        style = {} if args.digits is None else {"digits": args.digits}
        report = f"{fit.format(**style)}\n\n{fit.summary().format(**style)}"
    write_outputs(fit, outputs)
    print(report, flush=True)
    return status
