from annotator.jobs.run import Run
from models_app.learning.knowledge.inquiries import answer
from models_app.learning.knowledge.surveys import run_survey


def run_prediction(run: Run) -> dict[str, int] | None:
    """Does any job of the kind "prediction": its arguments say which."""
    if "survey" in run.job.arguments:
        return run_survey(run, run.job.arguments["survey"])
    answer(run, run.job.arguments["inquiry"])
    return None
