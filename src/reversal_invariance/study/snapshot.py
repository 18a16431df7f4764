"""The snapshot of a study: the config, text and code that its tables and figures are from.

Jobs get the study from it. Snakemake's own records and the dates of files play no part.
"""

import json

from reversal_invariance.store.digest import key_of
from reversal_invariance.store.files import Record
from reversal_invariance.study.design import Study
from reversal_invariance.study.fingerprints import Fingerprints
from reversal_invariance.study.source_code import source_digest


def snapshot_of(study: Study) -> Record:
    study.take_fingerprints()
    fingerprints = study.fingerprints
    return {
        "config": study.resolved,
        "fingerprints": fingerprints.known,
        "has_text": fingerprints.read_text,
        "code": source_digest(),
    }


def name_of(snapshot: Record) -> str:
    # As text, since the order of the axes decides the order of the rows.
    return key_of(snapshot | {"config": json.dumps(snapshot["config"])})


def study_of(snapshot: Record) -> Study:
    return Study(snapshot["config"], Fingerprints(snapshot["fingerprints"], snapshot["has_text"]))
