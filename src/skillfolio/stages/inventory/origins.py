"""Where each skill came from, and whether it was edited since."""

from skillfolio.contracts.document import Document
from skillfolio.contracts.inventory import Scope, SkillRecord
from skillfolio.contracts.origin import Origin
from skillfolio.providers.provenance import SOURCE_FIELDS, make_origin, origin_in
from skillfolio.stages.inventory.install_digests import is_edited
from skillfolio.workbench.store import Store


class Origins:
    def __init__(self, scope: Scope, store: Store, known: dict[str, SkillRecord]) -> None:
        self._locked, self._store, self._known = scope.locked, store, known
        self._lock_files = scope.lock_files
        self._plugins = {root.key: root.label.partition("/")[0] for root in scope.roots if root.scope == "plugin"}

    def added_to(self, skill: SkillRecord) -> SkillRecord:
        has_provenance = not skill.fields.keys().isdisjoint(SOURCE_FIELDS)
        origin = self._locked.get(skill.path) or self._plugin(skill)
        if origin is None and has_provenance:
            origin = self._provenance(skill)
        # An installer that writes provenance fields has changed the file itself, so its digest never matches.
        edited = self._edited(skill, origin) if origin and not has_provenance else None
        if origin == skill.origin and edited is skill.edited_since_install:
            return skill
        return skill.model_copy(update={"origin": origin, "edited_since_install": edited})

    def _plugin(self, skill: SkillRecord) -> Origin | None:
        labels = [self._plugins[key] for key in skill.roots if key in self._plugins] if self._plugins else None
        return make_origin("plugin", labels[0]) if labels else None

    def _provenance(self, skill: SkillRecord) -> Origin | None:
        known = self._unchanged(skill)
        if known and known.origin and known.origin.recorded_in == "frontmatter":
            return known.origin
        fields = self._store.get(skill.document, Document).fields
        return origin_in({key: field.value for key, field in fields.items()})

    def _edited(self, skill: SkillRecord, origin: Origin) -> bool | None:
        known = self._unchanged(skill)
        # Only a match rests on the hashed files alone.
        if known and known.origin == origin and known.edited_since_install is False:
            return False
        return is_edited(skill, origin.digest, self._lock_files.get(skill.path)) if origin.digest else None

    def _unchanged(self, skill: SkillRecord) -> SkillRecord | None:
        known = self._known.get(skill.path)
        return known if known and (known.hash, known.state) == (skill.hash, skill.state) else None
