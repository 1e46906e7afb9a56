from dnabarcode.testing import check_classifier, check_encoder, check_model


def test_encoder():
    check_encoder("chemistry")


def test_model():
    check_model("mlp")


def test_classifier():
    check_classifier("centroid")
