"""The command line: python -m gpula doctor [--json], and python -m gpula bench."""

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
    bench = commands.add_parser(
        "bench", help="time and check a device's tiers; the exit status is 0 only if all are right"
    )
    bench.add_argument("--device", help="a selector, such as nvidia or intel:gpu:0")
    bench.add_argument("--seconds", type=float, default=60, help="about how long it may take")
    arguments = parser.parse_args()

    if arguments.command == "bench":
        try:
            result = gpula.benchmark(arguments.device, seconds=arguments.seconds)
        except (ValueError, gpula.DeviceError) as error:
            parser.exit(2, f"{error}\n")
        print(result)
        return 0 if result.passed else 1
    diagnosis = gpula.doctor()
    print(json.dumps(dataclasses.asdict(diagnosis), indent=2) if arguments.json else diagnosis)
    return 0 if diagnosis.working_devices else 1


if __name__ == "__main__":
    sys.exit(main())
