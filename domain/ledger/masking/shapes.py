"""Tokens whose issuers give them a shape of their own."""

from __future__ import annotations

import re
from collections.abc import Iterator

from dreamledger.domain.ledger.masking.values import is_placeholder

_SHAPES = r"""
    gh[pousr]_[A-Za-z0-9]{20,} | github_pat_\w{20,}
    | gl(?:pat|dt|rt|ptt|cbt|oas|ft|imt|agent|soat|ffct)-[\w.-]{16,} | GR1348941[\w-]{20}
    | sk-(?:ant|proj|or|svcacct|admin|lf)-[\w-]{16,}
    | sk[-_](?:[a-z]{1,8}[-_])?(?=[a-z]{0,60}[A-Z0-9])[A-Za-z0-9]{20}[\w-]*
    | [sr]k_(?:live|test|prod)_[A-Za-z0-9]{10,} | whsec_[A-Za-z0-9+/=]{16,}
    | xox[abeoprs]-[A-Za-z0-9-]{10,} | xapp-\d-[A-Za-z0-9-]{10,}
    | (?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b | ABSK[A-Za-z0-9+/=]{100,} | LTAI[A-Za-z0-9]{20}\b
    | AIza[\w-]{30,} | ya29\.[\w.-]{20,} | GOCSPX-[\w-]{20,} | 1//0[\w-]{40,}
    | (?:hf|api_org|npm|gsk|r8|shp(?:at|ca|pa|ss)|do[opr]_v1|lin_api|sq[pua]|sbp|rubygems|ntn
        |sntryu|pul|tfp|secret|nfp|rnd)_[A-Za-z0-9]{28,}
    | (?:xai|pplx|pul|PMAK|xkeysib|NRAK)-[A-Za-z0-9]{24,}[A-Za-z0-9-]*
    | (?:dckr_pat_|glsa_|glc_|sntrys_|lsv2_(?:pt|sk)_|pcsk_|figd_|fo1_|sb_secret_|nvapi-|CFPAT-
        |pscale_(?:tkn|pw|oauth)_|sq0(?:atp|csp)-|tskey-|tvly-|ATATT3|ops_eyJ|dp\.(?:pt|st|sa)\.
        |hv[sbr]\.|pypi-Ag|AKCp|cmVmdGtu|HRKU-|SG\.[\w-]{16,64}\.
        )(?=[\w-]{0,60}[A-Z0-9])[\w+/=-]{20,}
    | dapi[0-9a-f]{32} | key-[0-9a-f]{32}\b | SK[0-9a-f]{32}\b | [0-9a-f]{32}-us\d\d?\b
    | [A-Za-z0-9]{14}\.atlasv1\.[\w=-]{40,} | [\w~.]{3}\dQ~[\w~.-]{31,34}
    | (?:bot)?\d{8,10}:AA[\w-]{30,} | [MNO][\w-]{23,25}\.[\w-]{6}\.(?=[a-z_]*[A-Z0-9])[\w-]{27,}
    | AGE-SECRET-KEY-1[A-Z0-9]{40,} | eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*
"""
_TOKEN = re.compile(rf"(?:(?<![\w-])|(?<=\\[nt]))(?:{_SHAPES})", re.VERBOSE | re.ASCII)


def tokens_in(text: str) -> Iterator[tuple[int, int]]:
    return (found.span() for found in _TOKEN.finditer(text) if not is_placeholder(found[0]))
