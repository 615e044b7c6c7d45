import numpy as np
import pandas as pd

from prognos.methods.graph import Graph
from prognos.model.contract import Contract
from prognos.model.encoder import Encoder
from prognos.model.field import Field
from prognos.model.function import RiskFunction
from prognos.model.risk_model import Question, RiskModel
from prognos.model.shapley import Background


def test_a_row_that_overflows_or_says_nothing_has_a_reason():
    graph, encoder = Graph(1), Encoder(numbers=("dose",), categories=())
    square = graph.op("Mul", graph.input, graph.input)
    model = RiskModel(
        Question(outcome="death", label="death", average_risk=0.5),
        Contract(fields=(Field(name="dose", kind="number", label="dose"),), rules=(), population=()),
        RiskFunction(encoder, graph.finish(graph.op("Sigmoid", graph.op("Sub", square, square)))),
        Background.fit(encoder, {"dose": np.arange(20.0)}),
    )
    answers = model.predict(pd.DataFrame({"dose": [1, 1e200, "high", None]}))
    assert answers["risk"].notna().tolist() == [True, False, False, False]
    assert answers["reason"].tolist() == [
        "",
        "a value is too large for the model to calculate with",
        "dose must be a number",
        "too little is known: a risk needs at least 1 of the model's 1 inputs",
    ]
