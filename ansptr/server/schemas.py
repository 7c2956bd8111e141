"""What requests and replies hold, and the limits on requests."""

import json
from typing import Annotated, Any, Literal, Self

from fastapi import Response
from pydantic import BaseModel, ConfigDict, Field, model_validator

MAX_BODY_BYTES = 2_000_000
MAX_QUESTION = 1000  # characters, as are the next two
MAX_CONTEXT = 200_000
MAX_ANSWER = 2000
MAX_TOP_K = 50
MAX_BATCH = 100
MAX_CANDIDATES = 1000

Question = Annotated[str, Field(min_length=1, max_length=MAX_QUESTION, examples=["When did it open?"])]
Context = Annotated[str, Field(max_length=MAX_CONTEXT, examples=["The canal opened in August 1914."])]
TopK = Annotated[int, Field(ge=1, le=MAX_TOP_K, description="The most answers to give")]
Offset = Annotated[int, Field(ge=0, le=2**53, description="In Unicode code points")]
Candidate = Annotated[str, Field(pattern=r"[^\s\x1c-\x1f]")]  # a blank one has no score that JSON can hold
_BATCH = Field(min_length=1, max_length=MAX_BATCH)


def reply(value: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    """In ASCII, as a file's name may have no UTF-8."""
    return Response(json.dumps(value), status, headers, "application/json")


def refusal(status: int, cause: str, headers: dict[str, str] | None = None) -> Response:
    return reply({"error": cause}, status, headers)


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Ask(_Request):
    question: Question
    top_k: TopK = 1


class AskBatch(_Request):
    questions: Annotated[list[Question], _BATCH]
    top_k: TopK = 1


class Pair(_Request):
    question: Question
    context: Context


class AnswerOne(Pair):
    top_k: TopK = 1


class AnswerBatch(_Request):
    pairs: Annotated[list[Pair], _BATCH]
    top_k: TopK = 1


class Choice(_Request):
    question: Question
    candidates: list[Candidate] | None = Field(
        None,
        min_length=1,
        max_length=MAX_CANDIDATES,
        description="Without any, the answers of the model, or of the FAQs that are served",
        examples=[["It is 82 km long.", "It opened in August 1914."]],
    )
    context: Context = Field("", description="A story that the question is about")


class Rank(Choice):
    top_k: TopK = MAX_TOP_K


class RankBatch(_Request):
    questions: Annotated[list[Choice], _BATCH]
    top_k: TopK = MAX_TOP_K

    @model_validator(mode="after")
    def _is_small(self) -> Self:
        if sum(len(each.candidates or ()) for each in self.questions) > MAX_CANDIDATES:
            raise ValueError(f"a batch may have {MAX_CANDIDATES} candidates in all")
        return self


class Open(_Request):
    source: str = Field(description="As an answer or /status gives it")
    start: Offset = 0
    length: int = Field(MAX_CONTEXT, ge=1, le=MAX_CONTEXT)


class Mark(_Request):
    question: Question
    answer: str = Field(min_length=1, max_length=MAX_ANSWER, examples=["August 1914"])
    start: Offset = Field(description="Of the answer, in `context` or in the text that /document gives")
    source: str | None = Field(None, description="An indexed document; give this or `context`")
    context: Context | None = None

    @model_validator(mode="after")
    def _has_one_text(self) -> Self:
        if (self.source is None) == (self.context is None):
            raise ValueError("give either a source or a context")
        return self


class Error(BaseModel):
    error: str = Field(description="The cause, in one line")


class Health(BaseModel):
    status: Literal["ok"]
    version: str


class Excerpt(BaseModel):
    text: str
    start: int
    total: int = Field(description="The length of the whole text")


class Status(BaseModel):
    takes_feedback: bool
    likely: float = Field(description="An answer with a lower score is only a guess")
    has_documents: bool = False
    folder: str = Field(default="", description="What every source starts with")
    ready: bool = True
    indexing: list[int] = Field(default=[], description="While indexing: files read, and files to read")
    problem: str | None = Field(default=None, description="Why changes are not being picked up")
    indexed: int = 0
    skipped: int = 0
    listing: int = Field(default=0, description="Changes when the reply of /files does")


class Files(BaseModel):
    indexed: list[dict[str, Any]] = Field(description="Each one's source, title and number of passages")
    skipped: list[dict[str, str]] = Field(description="Each one's source and reason")
