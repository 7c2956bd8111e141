"""What is worked out from an index and held in memory: its FAQs' matchers and its passages' vectors."""

from dataclasses import dataclass, field
from typing import Self

from ansptr.documents.faqs import Faq
from ansptr.documents.index import Index
from ansptr.documents.vectors import PassageVectors


@dataclass(frozen=True)
class Derived:
    index: Index | None = None
    version: object = None
    faqs: list[Faq] = field(default_factory=list)
    vectors: PassageVectors | None = None

    def updated(self, index: Index, at_any_cost: bool = False) -> Self:
        """The index is asked, as another process may have changed it."""
        version = index.version()
        if (index, version) == (self.index, self.version) and not at_any_cost:
            return self
        files, earlier = index.files_by_id(), {faq.path: faq for faq in self.faqs}
        faqs = []
        for key, file in files.items():
            faq = earlier.get(file.path)
            if file.entries and not (faq and index is self.index and faq.file_id == key):
                faq = Faq.of(index, key, file.path, faq)
            if file.entries and faq:
                faqs.append(faq)
        return type(self)(index, version, faqs, PassageVectors.of(index, files, at_any_cost))
