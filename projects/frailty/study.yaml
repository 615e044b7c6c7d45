# yaml-language-server: $schema=../../schemas/study.json
# SYNTHETIC people. They stand in for the health records of Piedmont in Tarekegn et al., JMIR Medical Informatics 2020,
# which are not public. Only the shape (58 coded predictors) and the six prevalences are the paper's. The columns and
# their effects are made up, so no result says anything about real patients.
format: 1
title: Six outcomes of frailty within a year, in synthetic people
protocol: frailty

tables:
  # The paper has 1,095,612 people. The columns true_risk_death and so on hold each one's true risks, and are not used.
  patients: {synthetic: frailty, dataset: patients, size: 25000, seed: 0}

id: id
predictors: [
  age_band, female, rural, born_abroad, deprivation, charlson, drug_classes, urgent_stays, planned_stays,
  preventable_stays, white_code_visits, green_code_visits, yellow_code_visits, red_code_visits, specialist_visits,
  invalidity, disabled, home_care, care_home, lives_alone, low_income, heart_failure, infarction, arrhythmia,
  hypertension, stroke, vascular_disease, diabetes, kidney_disease, liver_disease, lung_disease, cancer, dementia,
  parkinsonism, depression, anaemia, arthritis, osteoporosis, femur_fracture, other_fracture, thyroid_disease,
  glaucoma, hearing_loss, incontinence, ulcer, anticoagulants, antiplatelets, diuretics, beta_blockers, statins,
  insulin, opioids, sedatives, antipsychotics, steroids, antibiotics, antacids, oxygen
]
known_at_index: true

outcomes:
  death: {column: death, label: death (synthetic)}
  urgent_stay: {column: urgent_stay, label: urgent hospital stay (synthetic)}
  disability: {column: disability, label: disability (synthetic)}
  preventable_stay: {column: preventable_stay, label: preventable hospital stay (synthetic)}
  red_code: {column: red_code, label: emergency visit with a red code (synthetic)}
  fracture: {column: fracture, label: fracture (synthetic)}

columns:
  age_band: {label: Start of the five-year age band, unit: years}
  charlson: {label: "Charlson index, up to 5"}
  drug_classes: {label: "Number of drug classes, up to 10"}
  deprivation: {label: Fifth of deprivation}
