# yaml-language-server: $schema=../../schemas/study.json
# The cohort of Allen et al., Hepatology 2018, as the Python package `survival` ships it: people with fatty liver
# disease and matched controls. It is the nearest public stand-in for the Cardiovascular Health Study, which the
# protocol's paper used and which is given out on request only. Cases are over-represented by design, so these are not
# the general population's risks.
format: 1
title: Five-year death at 65 and over, from a whole history or from three-year windows
protocol: elderly-mortality

tables:
  patients: {package: survival, dataset: nafld1}
  measurements: {package: survival, dataset: nafld2, time: days, code: test, value: value}
  diagnoses: {package: survival, dataset: nafld3, time: days, code: event}

id: id
# Risks are for those still followed three years after entry, so that no window depends on how long a patient lived.
index: {landmark: 1096}
follow_up: {time: futime, horizon: 1826.25, unit: days}
include: age >= 62  # at entry, and so 65 at the landmark

predictors: [age, male, bmi]
known_at_index: true

history:
  # The table also lists chol and dbp, but they are faulty copies of hdl and sbp.
  - {name: whole, table: measurements, codes: [hdl, sbp, smoke, fib4], summaries: mode}
  - name: window
    table: measurements
    codes: [hdl, sbp, smoke, fib4]
    summaries: mode
    window_days: [[0, 1096], [1096, 2192], [2192, 3288]]
  - {name: had, table: diagnoses, summaries: any}

predictor_sets:
  whole_history: [age, male, bmi, had, whole]
  three_year_windows: [age, male, bmi, had, window]

outcomes:
  death: {column: status, label: death}

columns:
  age: {label: Age at entry, unit: years}
  male: {label: Male}
  bmi: {label: Body mass index at entry, unit: kg/m²}
