from .data.readers import read_aste as read_aste
from .data.readers import read_dataset as read_dataset
from .data.readers import read_jsonl as read_jsonl
from .data.readers import read_semeval as read_semeval
from .data.splits import pool as pool
from .data.tables import TableOptions as TableOptions
from .data.writers import write_records as write_records
from .errors import DataError as DataError
from .errors import ModelError as ModelError
from .evaluation.calibration import calibrate as calibrate
from .evaluation.calibration import reliability as reliability
from .evaluation.comparison import evaluate_pipeline as evaluate_pipeline
from .hub.checkpoints import load_model as load_model
from .jobs.cluster import analyze_dataset as analyze_dataset
from .jobs.local_ray import ray_session as ray_session
from .jobs.outputs import Outputs as Outputs
from .jobs.workflow import RayOptions as RayOptions
from .jobs.workflow import analyze_file as analyze_file
from .loading import ModelOptions as ModelOptions
from .loading import load as load
from .models.pair_table.configuration import PairTableTripletConfig as PairTableTripletConfig
from .models.pair_table.modeling import PairTableTripletModel as PairTableTripletModel
from .models.spectral.configuration import (
    RobertaSpectralAspectConfig as RobertaSpectralAspectConfig,
)
from .models.spectral.configuration import SpectralAspectConfig as SpectralAspectConfig
from .models.spectral.modeling import (
    RobertaForSpectralAspectClassification as RobertaForSpectralAspectClassification,
)
from .models.spectral.modeling import SpectralAspectClassifier as SpectralAspectClassifier
from .pipelines.base import AspectSentimentPipeline as AspectSentimentPipeline
from .pipelines.base import TripletExtractionPipeline as TripletExtractionPipeline
from .reports.report import write_report as write_report
from .reports.results import read_results as read_results
from .reports.reviews import ReportOptions as ReportOptions
from .reports.summary import summarize as summarize
from .research.distance import aspect_sentiment_distance as aspect_sentiment_distance
from .research.explanations import explain as explain
from .sharing.folders import export as export
from .sharing.uploads import push as push
from .tasks.metrics import AescMetric as AescMetric
from .tasks.metrics import SentimentMetric as SentimentMetric
from .tasks.metrics import TripletMetric as TripletMetric
from .tasks.metrics import compute_aesc_metrics as compute_aesc_metrics
from .tasks.metrics import compute_aspect_metrics as compute_aspect_metrics
from .tasks.metrics import compute_triplet_metrics as compute_triplet_metrics
from .topics import KeyPoint as KeyPoint
from .topics import Topic as Topic
from .topics import Topics as Topics
from .training.adapters import add_lora as add_lora
from .training.collators import AbsaCollator as AbsaCollator
from .training.collators import encode_dataset as encode_dataset
from .training.distillation import Teacher as Teacher
from .training.distillation import distill as distill
from .training.run import train as train
from .training.settings import read_recipe as read_recipe
from .training.start import adapt as adapt
from .training.trainer import AbsaTrainer as AbsaTrainer
from .training.trainer import AbsaTrainingArguments as AbsaTrainingArguments
