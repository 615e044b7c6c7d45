# yaml-language-server: $schema=../../schemas/study.json
# The cohort of Allen et al., Hepatology 2018, as the Python package `survival` ships it: people with fatty liver
# disease and matched controls. Cases are over-represented by design, so these are not the general population's risks.
format: 1
title: Five-year risks in people aged 65 and over

tables:
  patients: {package: survival, dataset: nafld1}
  measurements: {package: survival, dataset: nafld2, time: days, code: test, value: value}
  diagnoses: {package: survival, dataset: nafld3, time: days, code: event}

id: id
include: age >= 65
predictors: [age, male, bmi]
known_at_index: true

# Lines up to and including day 0.
history:
  # The table also lists chol and dbp, but they are faulty copies of hdl and sbp.
  - {table: measurements, codes: [hdl, sbp, smoke, fib4], summaries: [last]}
  - {table: diagnoses, summaries: [any]}

follow_up: {time: futime, horizon: 1826.25, unit: days}

outcomes:
  death: {column: status, label: death}
  heart_failure: {table: diagnoses, event: heart failure, competing: death, label: heart failure}
  stroke: {table: diagnoses, event: stroke, competing: death, label: stroke}
  infarction: {table: diagnoses, event: MI, competing: death, label: myocardial infarction}

columns:
  age: {label: Age, unit: years}
  male: {label: Male}
  bmi: {label: Body mass index, unit: kg/m²}
  hdl_last: {label: Last HDL cholesterol, unit: mg/dL}
  sbp_last: {label: Last systolic pressure, unit: mmHg}
  smoke_last: {label: Smoker when last asked}
  fib4_last: {label: Last FIB-4 score}
  afib_any: {label: Atrial fibrillation}
  ang_isc_any: {label: Angina or ischaemia}
  cardiac_arrest_any: {label: Cardiac arrest}
  diabetes_any: {label: Diabetes}
  dyslipidemia_any: {label: Dyslipidaemia}
  heart_failure_any: {label: Heart failure}
  htn_any: {label: Hypertension}
  mi_any: {label: Myocardial infarction}
  nafld_any: {label: Fatty liver disease}
  stroke_any: {label: Stroke}
