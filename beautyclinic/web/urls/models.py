from beautyclinic.web import (
    training,
    versions,
)
from beautyclinic.web.access import ADMIN, route

urlpatterns = [
    route("models/", versions.index, "models", ADMIN),
    route("models/advanced/", versions.advanced, "advanced", ADMIN),
    route("models/<int:pk>/", versions.card, "model", ADMIN),
    route("models/<int:pk>/activate/", versions.activate, "activate", ADMIN),
    route("models/<int:pk>/off/", versions.switch_off, "switch_off", ADMIN),
    route("models/<int:pk>/refit/", versions.steady, "steady", ADMIN),
    route("models/keypoints/<int:pk>/activate/", versions.activate_network, "activate_network", ADMIN),
    route("models/rescore/", versions.rescore, "rescore", ADMIN),
    route("training/retrain/", training.retrain, "retrain", ADMIN),
    route("training/pretrain/", training.pretrain, "pretrain", ADMIN),
    route("training/experiment/", training.experiment, "experiment", ADMIN),
    route("training/<int:pk>/table/<slug:kind>/", training.experiment_table, "experiment_table", ADMIN),
    route("training/keypoints/", training.keypoints, "train_keypoints", ADMIN),
    route("training/<int:pk>/files/<slug:name>/", training.keypoint_file, "keypoint_file", ADMIN),
    route("training/<int:pk>/", training.run, "run", ADMIN),
    route("training/<int:pk>/cancel/", training.cancel, "cancel_run", ADMIN),
]
