"""The export functions of the generated op rows. Each saves one op, and returns the calls."""

import op_models


def finite(path, op, dtype):
    return op_models.Model(op, dtype).save(path).finite_calls()


def ordinary(path, op, dtype):
    return op_models.Model(op, dtype).save(path).finite_calls(extreme=False)


def special(path, op, dtype):
    return op_models.Model(op, dtype, signed_zeros=True).save(path).special_calls()


def empty(path, op, dtype):
    return op_models.Model(op, dtype, empty=True).save(path).ordinary_calls()
