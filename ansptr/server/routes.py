"""The API. Each docstring is shown on its page, /docs."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request, Response

from ansptr import __version__
from ansptr.choice.ranker import Matched, Ranked
from ansptr.documents.collection import question_problem
from ansptr.documents.finding import LIKELY, Finding
from ansptr.formats.predictions import Answer
from ansptr.formats.records import located
from ansptr.server import schemas
from ansptr.server.schemas import reply
from ansptr.server.service import Service


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Serving = Annotated[Service, Depends(_service)]
router = APIRouter(responses={"default": {"model": schemas.Error, "description": "Refused, with the cause"}})


@router.post("/ask", response_model=list[Finding])
async def ask(body: schemas.Ask, request: Request, service: Serving) -> Response:
    """The best answers in the documents, as `ansptr ask --json` prints them."""
    return reply(await service.queue.run(request, partial(service.asker(body.top_k), body.question)))


@router.post("/ask/batch", response_model=list[list[Finding]])
async def ask_batch(body: schemas.AskBatch, request: Request, service: Serving) -> Response:
    """A list of answers for each question. One that cannot be read gets an empty list."""
    one = service.asker(body.top_k)
    return reply(
        await service.queue.map(request, lambda q: [] if question_problem(q) else one(q), body.questions)
    )


@router.post("/answer", response_model=list[Answer])
async def answer(body: schemas.AnswerOne, request: Request, service: Serving) -> Response:
    """The best answers in the text that is sent. Offsets count Unicode code points."""
    service.note(body.question)
    read = partial(service.reader.answer, body.question, body.context, body.top_k)
    return reply(await service.queue.run(request, read))


@router.post("/answer/batch", response_model=list[list[Answer]])
async def answer_batch(body: schemas.AnswerBatch, request: Request, service: Serving) -> Response:
    """A list of answers for each pair. One that cannot be read gets an empty list."""
    service.note(*(pair.question for pair in body.pairs))
    found = service.reader.stream([(pair.question, pair.context) for pair in body.pairs], body.top_k)
    return reply(await service.queue.run(request, lambda: list(found)))


@router.post("/rank", response_model=list[Ranked | Matched])
async def rank(body: schemas.Rank, request: Request, service: Serving) -> Response:
    """The candidates, or an FAQ's own answers, with the best first."""
    return reply(await service.queue.run(request, partial(service.rank, body, body.top_k)))


@router.post("/rank/batch", response_model=list[list[Ranked | Matched]])
async def rank_batch(body: schemas.RankBatch, request: Request, service: Serving) -> Response:
    """A ranking for each question."""

    def one(position: int) -> list[Ranked]:
        with located(f"questions.{position}"):
            return service.rank(body.questions[position], body.top_k)

    return reply(await service.queue.map(request, one, range(len(body.questions))))


@router.post("/document", response_model=schemas.Excerpt)
async def document(body: schemas.Open, request: Request, service: Serving) -> Response:
    """A stretch of an indexed document's text. An answer stands at its `document_offset`."""

    def excerpt() -> dict[str, object]:
        text = service.text(body.source)
        return {"text": text[body.start : body.start + body.length], "start": body.start, "total": len(text)}

    return reply(await service.quick_queue.run(request, excerpt))


@router.post("/feedback", response_model=dict[str, bool])
async def feedback(body: schemas.Mark, request: Request, service: Serving) -> Response:
    """Add a right answer to the file of `--feedback`."""
    if not (file := service.feedback):
        raise HTTPException(404, "this server was started without --feedback")

    def save() -> dict[str, bool]:
        text = body.context or "" if body.source is None else service.text(body.source)
        file.add(body.question, text, body.start, body.answer, body.source or "")
        return {"saved": True}

    return reply(await service.quick_queue.run(request, save))


@router.get("/files", response_model=schemas.Files)
def files(service: Serving) -> Response:
    """What is indexed, and what was skipped and why."""
    documents = service.documents()
    indexed = [{"source": s.source, "title": s.title, "passages": s.passages} for s in documents.sources()]
    skipped = [{"source": source, "reason": reason} for source, reason in sorted(documents.skipped.items())]
    return reply({"indexed": indexed, "skipped": skipped})


@router.get("/status", response_model=schemas.Status)
async def status(service: Serving) -> Response:
    """What the server offers, and how far indexing has come."""
    offers = schemas.Status(takes_feedback=bool(service.feedback), likely=LIKELY)
    if watcher := service.watcher:
        offers.has_documents, offers.ready, offers.folder = True, bool(watcher.documents), watcher.folder
        offers.indexing, offers.problem = list(watcher.indexing or ()), watcher.problem
        offers.indexed, offers.listing = watcher.indexed, watcher.listing
        offers.skipped = len(watcher.documents.skipped) if watcher.documents else 0
    return reply(offers.model_dump())


@router.get("/health", response_model=schemas.Health)
async def health(service: Serving) -> Response:
    """200 once questions can be answered, and 503 during the first indexing. It needs no token."""
    if service.watcher and not service.watcher.documents:
        raise HTTPException(503, "the documents are still being indexed", {"Retry-After": "2"})
    return reply({"status": "ok", "version": __version__})
