#!/usr/bin/env python3
"""Peak memory of `audit report` on a million records, on Linux. Usage: audit_report.py BINARY"""

import json
import resource
import subprocess
import sys
import tempfile
import time

RECORDS = 1_000_000
LIMIT_MIB = 100


def record(number: int) -> str:
    """The worst case for memory: every call is denied and unmapped, and names and sessions keep changing."""
    session = f"mcp-gateway:{number if number % 2 else number % 4000:032x}"
    fields = {
        "version": 1,
        "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(number // 50)),
        "agent": {"session_id": session},
        "mode": "observe",
        "upstream": "crm",
        "tool": f"tool_{number}",
        "verb": "delete",
        "count": 1,
        "tier": "heuristic:default",
        "nonce": f"{number:032x}",
        "verdict": "deny",
        "rule": "reeflex.policy/irreversible_systemic_prod",
        "outcome": "completed",
    }
    return json.dumps(fields) + "\n"


def main(binary: str) -> int:
    with tempfile.NamedTemporaryFile("w") as file:
        file.writelines(map(record, range(RECORDS)))
        file.flush()
        report = json.loads(subprocess.check_output([binary, "audit", "report", file.name, "--json"]))
    peak_mib = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"{report['calls']:,} calls, peak resident memory {peak_mib:.0f} MiB")
    return int(report["calls"] != RECORDS or peak_mib >= LIMIT_MIB)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
