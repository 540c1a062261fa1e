"""Usage: python3 predict.py MODEL USER NAME MINUTES"""

import os
import sys
from ctypes import CDLL, Structure, byref, c_char, c_char_p, c_float, c_int64, c_uint32, c_uint64, c_void_p, sizeof

TEXTS = ["user", "name", "account", "partition", "qos", "work_dir", "submit_line"]


class Request(Structure):
    _fields_ = (
        ("size", c_uint32),
        ("time_limit_minutes", c_uint32),
        *((name, c_char_p) for name in TEXTS),
        ("submit_time", c_int64),
        ("memory_mib", c_uint64),
        *((name, c_uint32) for name in ["cpus", "nodes", "gpus", "array_tasks"]),
    )


class Runtime(Structure):
    _fields_ = tuple(
        (name, c_uint32) for name in ["size", "runtime_seconds", "plan_seconds", "limit_seconds", "history_jobs"]
    )


class Failure(Structure):
    _fields_ = (
        ("size", c_uint32),
        ("probability", c_float),
        ("timeout_probability", c_float),
        ("flagged", c_uint32),
        ("reason", c_char * 128),
    )


def main(model: bytes, user: bytes, name: bytes, minutes: bytes) -> None:
    library = CDLL("libspredict.so.0")
    library.spredict_last_error.restype = c_char_p

    def check(status: int) -> None:
        if status != 0:
            sys.exit(library.spredict_last_error().decode())

    predictor = c_void_p()
    request = Request(size=sizeof(Request), user=user, name=name, time_limit_minutes=int(minutes))
    runtime, failure = Runtime(size=sizeof(Runtime)), Failure(size=sizeof(Failure))
    check(library.spredict_open(model, byref(predictor)))
    check(library.predict_runtime(predictor, byref(request), byref(runtime)))
    check(library.predict_failure(predictor, byref(request), byref(failure)))
    library.spredict_close(predictor)
    print(
        f"{runtime.runtime_seconds} s, at most {runtime.limit_seconds} s, from {runtime.history_jobs} jobs;",
        f"fails with chance {failure.probability:.2f}: {failure.reason.decode()}",
    )


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    main(*map(os.fsencode, sys.argv[1:]))
