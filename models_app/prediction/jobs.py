from annotator.jobs.context import JobContext
from models_app.prediction.models import REQUEST_ARGUMENT, RUN_ARGUMENT
from models_app.prediction.pool_runs import run_pool_prediction
from models_app.prediction.text_requests import run_request


def run_prediction(context: JobContext) -> dict[str, int] | None:
    """A job of the kind "prediction" does either a PredictionRun or a PredictionRequest."""
    arguments = context.job.arguments
    if RUN_ARGUMENT in arguments:
        return run_pool_prediction(context, arguments[RUN_ARGUMENT])
    run_request(context, arguments[REQUEST_ARGUMENT])
    return None
