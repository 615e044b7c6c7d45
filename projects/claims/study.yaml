# yaml-language-server: $schema=../../schemas/study.json
# SYNTHETIC people. They stand in for the Australian service and drug claims of Tran et al., JMIR Medical Informatics
# 2021, which are not public. The lines and their effects are made up, so no result says anything about real patients.
format: 1
title: Loss of contact within a year, in synthetic claims
protocol: claims-mortality

tables:
  # Change the size here alone; the paper has 346,182 patients. The column true_risk_lost is not used.
  patients: &cohort {synthetic: claims, dataset: patients, size: 5000, seed: 0}
  services:
    <<: *cohort
    dataset: services
    time: date
    code: service
    value: [units, fee, schedule_fee, rebate, provider_state]
  drugs: {<<: *cohort, dataset: drugs, time: date, code: atc, value: [scripts, benefit, copayment]}

id: id
# The paper summarises lines up to each patient's last, which gives the label away. Here they stop at one date.
# The true risk holds for this index, horizon, extract and silence only.
index: {date: 2013-06-30}
extract: {start: 2004-01-01, end: 2014-12-31}
follow_up: {horizon: 365}

history:
  - {table: services, per: table, summaries: [count, days_since_first, days_since_last]}
  - {table: services, per: table, of: [units, fee, schedule_fee, rebate], summaries: sum}
  - {table: services, per: table, of: provider_state, summaries: distinct}
  - {table: drugs, per: table, summaries: [count, distinct, sum, days_since_first, days_since_last]}
  - table: drugs
    groups: {a10: {prefixes: A10}, c0: {prefixes: C0}, c10: {prefixes: C10}}
    summaries: any

derive:
  age_at_first_service: age - services_days_since_first / 365.25
  age_at_first_drug: age - drugs_days_since_first / 365.25
  services_duration: services_days_since_first - services_days_since_last
  drugs_duration: drugs_days_since_first - drugs_days_since_last

predictors: [age, male, state, age_at_first_service, age_at_first_drug, services_duration, drugs_duration]
known_at_index: true

outcomes:
  # The paper calls this death. People also recover, move and change insurer.
  lost: {loss_of_contact: {tables: [services, drugs], silent_days: 180}, label: loss of contact (synthetic)}

columns:
  age: {label: Age, unit: years}
  male: {label: Male}
  state: {label: State}
  age_at_first_service: {label: Age at the first service, unit: years}
  age_at_first_drug: {label: Age at the first drug, unit: years}
  services_duration: {label: From the first service to the latest, unit: days}
  drugs_duration: {label: From the first drug to the latest, unit: days}
  a10_any: {label: Drugs for diabetes (A10)}
  c0_any: {label: Cardiovascular drugs (C0)}
  c10_any: {label: Lipid-lowering drugs (C10)}
