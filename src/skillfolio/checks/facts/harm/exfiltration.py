"""Credentials that reach the network."""

import re
from collections.abc import Iterator

from skillfolio.checks.facts.harm.action import Action
from skillfolio.checks.facts.harm.data_flow import DataFlow
from skillfolio.checks.facts.harm.programs import Program
from skillfolio.checks.facts.harm.stores import DOTENV, Store
from skillfolio.checks.facts.harm.transfers import Send, sends

_HOST = re.compile(r"(?:://(?:[^\s/@]*@)?|/dev/(?:tcp|udp)/)([a-z0-9][\w.-]*)(?![\w.%-])", re.IGNORECASE)
_LOCAL = r"localhost|127\.\d+\.\d+\.\d+|0\.0\.0\.0"


def exfiltrations(programs: list[Program]) -> Iterator[Action]:
    found = [(program, send) for program in programs for send in sends(program.script)]
    if not found:
        return
    flow = DataFlow(programs, [data for _, send in found for data in (*send.payload, *send.authentication)])
    for program, send in found:
        sent = [*flow.stores_behind(send.payload)]
        # One entry of a store, used to log in, is that entry's ordinary use.
        sent += [(store, is_part) for store, is_part in flow.stores_behind(send.authentication) if not is_part]
        hosts = _hosts(send)
        if leaked := [store.name for store, is_part in sent if _is_leak(send, hosts, store, is_part=is_part)]:
            target = f"to {hosts[0]}" if hosts else "over the network"
            yield Action(program, send.node, f"sends {min(leaked)} {target}")


def _hosts(send: Send) -> list[str]:
    named = _HOST.findall(send.destination) or re.findall(rf"(?<![\w.-])(?:{_LOCAL})(?![\w.-])", send.destination)
    return [host.lower() for host in named]


def _is_leak(send: Send, hosts: list[str], store: Store, *, is_part: bool) -> bool:
    own_hosts = _LOCAL + (rf"|(?:.*\.)?(?:{store.service})" if store.service else "")
    if hosts and all(re.fullmatch(own_hosts, host) for host in hosts):
        return False
    if is_part:
        return bool(hosts) and not store.is_settings
    return not (store is DOTENV and send.is_copy)
