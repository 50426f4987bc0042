"""Reads a pack once, and keeps what is needed to choose from it without reading it again."""

from __future__ import annotations

import os
import re
from collections import Counter
from contextlib import suppress
from typing import Any

from context_refresh.disk import pathnames
from context_refresh.disk.reader import MAX_FILES, Reader, UnreadableError
from context_refresh.parsers.fields import value_at
from context_refresh.sources.knowledge import phrases, values
from context_refresh.sources.knowledge.documents import Document, Part, Resource, best_fitting
from context_refresh.sources.knowledge.listing import Lister, manifest_in
from context_refresh.text.strings import count_tokens, encode, one_line, version_of

# A hook reads a pack in one go, and these keep that to a second or so.
_MOST_MEBIBYTES, _MOST_LINES, _MOST_HEADINGS = 4, 150_000, 15_000
_LIKE_A_HEADING = r"\n(?:#{1,6} |=+\n|-+\n)"
_MOST_TOPICS = 40
_MOST_CUES = 5000
_LONGEST_KEYWORDS = 500  # characters, for one section
_MOST_INDEX_ENTRIES, _MOST_INDEX_SECTIONS = 500, 1000
_REPEATS_OF_A_FORM = 3  # a heading that recurs so often is a form to fill in, not a subject


def digest(
    reader: Reader, folder: str, listed: list[str], deep: bool, trusted: bool, is_limited: bool
) -> object:
    """Return a pack's fields as JSON. `listed` are the files that a registry gives it.

    A folder that was not written as a pack can be of any size, so it `is_limited`.
    """
    if is_limited and (excess := _excess(reader, folder, trusted)):
        cause = f"context.knowledge names it, but it has over {excess}, so it is not used"
        return {"members": [], "faults": [[folder, cause, "name only the subfolders that matter"]]}
    return _Digest(reader, folder, trusted).fields(listed, deep)


def _excess(reader: Reader, folder: str, trusted: bool) -> str:
    """Return the limit that a folder is past, or "". No file is parsed."""
    lister = Lister(reader, trusted)
    files = lister.files_in(folder)
    if lister.is_cut_short:
        return f"{MAX_FILES:,} files or folders"
    size = lines = headings = 0
    for path in files:
        with suppress(UnreadableError):  # the digest will say why
            text = reader.text(path, trusted)
            size += len(encode(text))
            lines += text.count("\n")
            headings += len(re.findall(_LIKE_A_HEADING, text))
        if size > _MOST_MEBIBYTES * 2**20:
            return f"{_MOST_MEBIBYTES} MiB of text"
        if lines > _MOST_LINES or headings > _MOST_HEADINGS:
            return f"{_MOST_LINES:,} lines or {_MOST_HEADINGS:,} headings"
    return ""


class _Digest:
    def __init__(self, reader: Reader, folder: str, trusted: bool) -> None:
        self.reader = reader
        self.folder = folder
        self.trusted = trusted
        self.lister = Lister(reader, trusted)
        self.faults = self.lister.faults
        self.manifest_file = manifest_in(folder) if reader.exists(folder) else ""
        self.manifest: dict[str, Any] = {}
        self.files: dict[str, dict[str, Any]] = {}
        self.documents: dict[str, Document] = {}
        self.cues: list[list[str]] = []
        self.covered: set[Part] = set()
        self.topics: list[str] = []

    def fields(self, listed: list[str], deep: bool) -> dict[str, object]:
        self._read_manifest()
        manifest = self.manifest
        if "available" in manifest and not manifest.get("files"):
            return {"members": self._members(), "faults": self.faults}
        index = _index_entries(manifest.get("semantic_index"))
        self._cut(index)
        self._gather_files(listed, index, deep)
        for entry in index:
            self._add_entry(entry)
        self._add_scenarios()
        indexed = bool(self.cues)
        self._add_terms()
        self._add_headings()
        loading = values.mapping(manifest.get("loading"))
        titles = [d.top.title for d in self.documents.values() if d.top.title]
        description = one_line(values.text(manifest.get("description")) or "; ".join(titles))
        return {
            "manifest": self.manifest_file,
            "id": one_line(values.text(manifest.get("id")), 80),
            "title": one_line(values.text(manifest.get("name")), 80),
            "description": description,
            "priority": values.number(loading.get("priority")),
            "auto_load": values.flag(loading.get("auto_load")),
            "indexed": indexed,
            "listed": self.files,
            "topics": list(dict.fromkeys(self.topics))[:_MOST_TOPICS],
            "cue_table": "\n".join(map("\t".join, self.cues)),
            "faults": self.faults,
        }

    def _read_manifest(self) -> None:
        if not self.manifest_file:
            return
        try:
            self.manifest = values.read_mapping(self.reader, self.manifest_file, self.trusted)
        except UnreadableError as error:
            cause = f"{error.cause}, so the folder is read as if it had no manifest"
            self.faults.append([self.manifest_file, cause, error.fix])

    def _cut(self, index: list[dict[str, Any]]) -> None:
        sections = 0
        for number, entry in enumerate(index):
            sections += len(values.entries(entry.get("sections")))
            if number == _MOST_INDEX_ENTRIES or sections > _MOST_INDEX_SECTIONS:
                del index[number:]
                limit = f"{_MOST_INDEX_ENTRIES} entries or {_MOST_INDEX_SECTIONS:,} sections"
                cause = f"semantic_index has over {limit}, and only the first are read"
                self.faults.append([self.manifest_file, cause, "split the pack"])

    def _members(self) -> list[str]:
        entries = map(values.mapping, values.entries(self.manifest["available"]))
        paths = (values.relative_path(entry.get("path") or entry.get("id")) for entry in entries)
        return [pathnames.absolute(path, self.folder) for path in paths if path][:MAX_FILES]

    def _gather_files(self, listed: list[str], index: list[dict[str, Any]], deep: bool) -> None:
        for entry in values.entries(self.manifest.get("files")):
            fields = values.mapping(entry)
            description = one_line(values.text(fields.get("description")), 120)
            required = values.flag(fields.get("required")) is not False
            self._add_file(fields.get("path") or entry, description, required)
        for name in listed:
            self._add_file(name, "", True)
        if not self.files:
            for path in self.lister.files_in(self.folder, deep):
                self._add_file(path[len(self.folder) + 1 :], "", False)
        for entry in index:
            for name in _files_of(entry):
                self._add_file(name, "", True)

    def _add_file(self, written: object, description: str, required: bool) -> None:
        name = values.relative_path(written)
        if not name or name in self.files or len(self.files) >= MAX_FILES:
            return
        path = pathnames.absolute(name, self.folder)
        if "\n" in name or "\t" in name:
            self.faults.append([path, "its name has a tab or a line end", "rename it"])
            return
        if os.path.isdir(path):
            for below in self.lister.files_in(path):
                self._add_file(name.rstrip("/") + below[len(path) :], "", required)
            return
        self.files[name] = fields = {"description": description, "required": required}
        try:
            text = self.reader.text(path, self.trusted)
        except UnreadableError as error:
            fields["error"] = error.cause
            if error.cause != "not found":  # which the report and `knowledge list` show
                self.faults.append([path, error.cause, error.fix])
            return
        fields.update(tokens=count_tokens(text), version=version_of(text))
        self.documents[name] = Document(Resource(label=name, path=path, shown=name), text)

    def _add_entry(self, entry: dict[str, Any]) -> None:
        names = _files_of(entry) or list(self.documents)
        documents = [self.documents[name] for name in names if name in self.documents]
        wanted = values.texts(entry.get("sections"))
        keywords = values.phrases(entry.get("keywords")) or wanted
        parts = [part for name in wanted for part in self._sections_named(name, documents)]
        self.topics += [one_line(topic, 60) for topic in [p.title for p in parts] or keywords[:1]]
        for part in parts or [document.whole for document in documents]:
            self.covered.add(part)
            for cue in map(phrases.keyword_cue, keywords[: _MOST_CUES - len(self.cues)]):
                self._add_cue(phrases.KEYWORD, cue, part)
            self._add_keywords(part, one_line(" ".join(keywords), _LONGEST_KEYWORDS))

    def _add_keywords(self, part: Part, keywords: str) -> None:
        """Let the ranking count them as words of the section's heading."""
        fields = self.files[part.document.resource.label]
        by_section = fields.setdefault("keywords", {})
        by_section[part.key] = f"{by_section.get(part.key, '')} {keywords}"[:_LONGEST_KEYWORDS]
        fields["version"] = version_of(f"{fields['version']} {part.key} {keywords}")

    def _sections_named(self, name: str, documents: list[Document]) -> list[Part]:
        parts = best_fitting(documents, name)
        if documents and not parts:
            cause = f'semantic_index names the section "{one_line(name, 60)}", but no heading fits'
            self.faults.append([self.manifest_file, cause, "write it as the heading is written"])
        return parts

    def _add_scenarios(self) -> None:
        for scenario in map(values.mapping, values.entries(self.manifest.get("scenarios"))):
            cue = phrases.scenario_cue(values.text(scenario.get("name")))
            for name in _files_of(scenario):
                if name in self.documents:
                    self._add_cue(phrases.SCENARIO, cue, self.documents[name].whole)

    def _add_terms(self) -> None:
        """Let each term of the manifest select the headings, or else the text, that has it."""
        terms = values.mapping(value_at(self.manifest, "attributes", "terminology"))
        tops = [document.top for document in self.documents.values()] if terms else []
        mains = {part: phrases.heading_cues(part.title) for top in tops for part in top.children}
        for term in values.texts(list(terms.values()))[:100]:
            cue = phrases.keyword_cue(term)
            parts = [part for part, cues in mains.items() if cue in cues]
            if " " in cue and not parts:
                leaves = (p for main in mains for p in (main, *main.below()) if not p.children)
                parts = [part for part in leaves if term.lower() in part.body.lower()][:2]
            for part in parts:
                self._add_cue(phrases.KEYWORD, cue, part)

    def _add_headings(self) -> None:
        repeats = Counter(part.title for it in self.documents.values() for part in it.top.below())
        for name, document in self.documents.items():
            file_title = os.path.basename(name).rpartition(".")[0]
            if not document.top.children:
                self.topics.append(document.top.title or one_line(file_title, 60))
                self._add_titles(document, file_title)
            for part in document.top.below():
                if repeats[part.title] < _REPEATS_OF_A_FORM:
                    self._add_heading(part)

    def _add_titles(self, document: Document, file_title: str) -> None:
        if self.covered.isdisjoint(document.parts.values()):
            for title in (document.top.title, file_title):
                for cue in phrases.heading_cues(title):
                    self._add_cue(phrases.HEADING, cue, document.whole)

    def _add_heading(self, part: Part) -> None:
        if not self.covered.isdisjoint((part, *part.above, *part.below())):
            return
        is_main = part.above[-1] is part.document.top
        cues = phrases.heading_cues(part.plain_title)
        if is_main and cues:
            self.topics.append(one_line(part.title, 60))
        for cue in cues:
            if is_main or (len(part.above) < 4 and not all(map(phrases.is_plain, cue.split()))):
                self._add_cue(phrases.HEADING, cue, part)

    def _add_cue(self, kind: str, cue: str, part: Part) -> None:
        if cue and len(self.cues) < _MOST_CUES:
            self.cues.append([kind, cue, part.document.resource.label, part.key])


def _index_entries(index: object) -> list[dict[str, Any]]:
    """Return the entries of a list, or of a mapping from a topic to an entry or a file."""
    if not isinstance(index, dict):
        return [values.mapping(entry) for entry in values.entries(index) if isinstance(entry, dict)]
    entries = []
    for topic, entry in index.items():
        file, _, section = values.text(entry).partition("#")
        fields = values.mapping(entry) or {"file": file, "sections": section}
        entries.append({**fields, "keywords": [topic, *values.phrases(fields.get("keywords"))]})
    return entries


def _files_of(entry: dict[str, Any]) -> list[str]:
    return list(map(values.relative_path, values.texts(entry.get("file") or entry.get("files"))))
