"""What the tests of packages share."""

import subprocess


def run(*command, check=True, **options):
    result = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
    assert (result.returncode == 0) == check, result.stdout
    return result.stdout
