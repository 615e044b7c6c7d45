# yaml-language-server: $schema=../../schemas/study.json
# The Framingham Heart Study's teaching data (NHLBI), as MIT OpenCourseWare publishes it and as Kong and Lin, ICHIH 2022,
# used it. It was altered for teaching, and is not for publication or for the care of patients.
format: 1
title: Coronary disease, death or loss to follow-up within ten years, in the Framingham teaching data
protocol: framingham

tables:
  patients:
    url: https://ocw.mit.edu/courses/15-071-the-analytics-edge-spring-2017/5d689a024551e672313f7fd7eb1bee8d_framingham.csv
    sha256: 2c0e57dc0361b420becf1facec0a054af06c420eae0ae2faf0fdc8591fadb018

# All but education, which the paper drops.
predictors: [
  male, age, currentSmoker, cigsPerDay, BPMeds, prevalentStroke, prevalentHyp, diabetes, totChol, sysBP, diaBP, BMI,
  heartRate, glucose
]
known_at_index: true

outcomes:
  # Despite its name, TenYearCHD marks everyone whose follow-up free of coronary disease ended within ten years. In the
  # longitudinal teaching data, 379 of its 644 had coronary disease, 249 died without it and 16 were censored.
  chd_or_death: {column: TenYearCHD, label: "coronary disease, death or loss to follow-up within ten years"}

columns:
  male: {label: Male}
  age: {label: Age, unit: years}
  currentSmoker: {label: Smoker}
  cigsPerDay: {label: Cigarettes a day}
  BPMeds: {label: Takes antihypertensives}
  prevalentStroke: {label: Earlier stroke}
  prevalentHyp: {label: Hypertension}
  diabetes: {label: Diabetes}
  totChol: {label: Total cholesterol, unit: mg/dL}
  sysBP: {label: Systolic pressure, unit: mmHg}
  diaBP: {label: Diastolic pressure, unit: mmHg}
  BMI: {label: Body mass index, unit: kg/m²}
  heartRate: {label: Heart rate, unit: beats/min}
  glucose: {label: Glucose, unit: mg/dL}
