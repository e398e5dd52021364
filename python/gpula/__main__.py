"""The command line: python -m gpula doctor [--json]."""

import argparse
import dataclasses
import json
import sys

import gpula


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m gpula")
    commands = parser.add_subparsers(dest="command", required=True)
    doctor = commands.add_parser(
        "doctor", help="check the OpenCL set-up; the exit status is 0 only if a device computed"
    )
    doctor.add_argument("--json", action="store_true", help="print the findings as JSON")
    arguments = parser.parse_args()

    diagnosis = gpula.doctor()
    print(json.dumps(dataclasses.asdict(diagnosis), indent=2) if arguments.json else diagnosis)
    return 0 if diagnosis.working_devices else 1


if __name__ == "__main__":
    sys.exit(main())
