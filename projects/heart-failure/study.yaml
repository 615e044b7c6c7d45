# yaml-language-server: $schema=../../schemas/study.json
# Golovenkin et al., Myocardial infarction complications (UCI data set 579, CC BY 4.0): 1,700 patients admitted with an
# infarction in Krasnoyarsk. It is the nearest public stand-in for the heart-failure inpatients of Wang et al., Risk
# Management and Healthcare Policy 2021, whose data is not public. The patients and outcomes differ from the paper's.
format: 1
title: Heart failure and death after myocardial infarction, from what is known at admission
protocol: heart-failure

tables:
  patients:
    url: https://archive.ics.uci.edu/static/public/579/myocardial+infarction+complications.zip
    member: MI.data
    sha256: 16908032b290537480e994bbaafa1d6d759921789bd71df66723397bf41f5182  # of MI.data
    names: [
      ID, AGE, SEX, INF_ANAM, STENOK_AN, FK_STENOK, IBS_POST, IBS_NASL, GB, SIM_GIPERT, DLIT_AG, ZSN_A, nr_11, nr_01,
      nr_02, nr_03, nr_04, nr_07, nr_08, np_01, np_04, np_05, np_07, np_08, np_09, np_10, endocr_01, endocr_02,
      endocr_03, zab_leg_01, zab_leg_02, zab_leg_03, zab_leg_04, zab_leg_06, S_AD_KBRIG, D_AD_KBRIG, S_AD_ORIT,
      D_AD_ORIT, O_L_POST, K_SH_POST, MP_TP_POST, SVT_POST, GT_POST, FIB_G_POST, ant_im, lat_im, inf_im, post_im,
      IM_PG_P, ritm_ecg_p_01, ritm_ecg_p_02, ritm_ecg_p_04, ritm_ecg_p_06, ritm_ecg_p_07, ritm_ecg_p_08, n_r_ecg_p_01,
      n_r_ecg_p_02, n_r_ecg_p_03, n_r_ecg_p_04, n_r_ecg_p_05, n_r_ecg_p_06, n_r_ecg_p_08, n_r_ecg_p_09, n_r_ecg_p_10,
      n_p_ecg_p_01, n_p_ecg_p_03, n_p_ecg_p_04, n_p_ecg_p_05, n_p_ecg_p_06, n_p_ecg_p_07, n_p_ecg_p_08, n_p_ecg_p_09,
      n_p_ecg_p_10, n_p_ecg_p_11, n_p_ecg_p_12, fibr_ter_01, fibr_ter_02, fibr_ter_03, fibr_ter_05, fibr_ter_06,
      fibr_ter_07, fibr_ter_08, GIPO_K, K_BLOOD, GIPER_NA, NA_BLOOD, ALT_BLOOD, AST_BLOOD, KFK_BLOOD, L_BLOOD, ROE,
      TIME_B_S, R_AB_1_n, R_AB_2_n, R_AB_3_n, NA_KB, NOT_NA_KB, LID_KB, NITR_S, NA_R_1_n, NA_R_2_n, NA_R_3_n,
      NOT_NA_1_n, NOT_NA_2_n, NOT_NA_3_n, LID_S_n, B_BLOK_S_n, ANT_CA_S_n, GEPAR_S_n, ASP_S_n, TIKL_S_n, TRENT_S_n,
      FIBR_PREDS, PREDS_TAH, JELUD_TAH, FIBR_JELUD, A_V_BLOK, OTEK_LANC, RAZRIV, DRESSLER, ZSN, REC_IM, P_IM_STEN,
      LET_IS
    ]

id: ID
# Left out: pain and painkillers on days 1 to 3 (R_AB_*, NA_R_*, NOT_NA_1_n to NOT_NA_3_n), the other complications,
# and the drugs given in intensive care (NITR_S, *_S_n), which have no time and may answer a complication.
predictors: [
  AGE, SEX, INF_ANAM, STENOK_AN, FK_STENOK, IBS_POST, IBS_NASL, GB, SIM_GIPERT, DLIT_AG, ZSN_A, nr_11, nr_01, nr_02,
  nr_03, nr_04, nr_07, nr_08, np_01, np_04, np_05, np_07, np_08, np_09, np_10, endocr_01, endocr_02, endocr_03,
  zab_leg_01, zab_leg_02, zab_leg_03, zab_leg_04, zab_leg_06, S_AD_KBRIG, D_AD_KBRIG, S_AD_ORIT, D_AD_ORIT, O_L_POST,
  K_SH_POST, MP_TP_POST, SVT_POST, GT_POST, FIB_G_POST, ant_im, lat_im, inf_im, post_im, IM_PG_P, ritm_ecg_p_01,
  ritm_ecg_p_02, ritm_ecg_p_04, ritm_ecg_p_06, ritm_ecg_p_07, ritm_ecg_p_08, n_r_ecg_p_01, n_r_ecg_p_02, n_r_ecg_p_03,
  n_r_ecg_p_04, n_r_ecg_p_05, n_r_ecg_p_06, n_r_ecg_p_08, n_r_ecg_p_09, n_r_ecg_p_10, n_p_ecg_p_01, n_p_ecg_p_03,
  n_p_ecg_p_04, n_p_ecg_p_05, n_p_ecg_p_06, n_p_ecg_p_07, n_p_ecg_p_08, n_p_ecg_p_09, n_p_ecg_p_10, n_p_ecg_p_11,
  n_p_ecg_p_12, fibr_ter_01, fibr_ter_02, fibr_ter_03, fibr_ter_05, fibr_ter_06, fibr_ter_07, fibr_ter_08, GIPO_K,
  K_BLOOD, GIPER_NA, NA_BLOOD, ALT_BLOOD, AST_BLOOD, KFK_BLOOD, L_BLOOD, ROE, TIME_B_S, NA_KB, NOT_NA_KB, LID_KB
]
known_at_index: true
accept_leaks:
  TIME_B_S: It is the time from the onset of the attack to admission, and not follow-up.

outcomes:
  # As recorded for the stay. Patients with earlier heart failure (ZSN_A) are included, and so are those who died.
  heart_failure: {column: ZSN, label: chronic heart failure after the infarction}
  # 0 is alive, and 1 to 7 are causes of death.
  death: {column: LET_IS, event: [1, 2, 3, 4, 5, 6, 7], no_event: 0, label: death in hospital}

columns:
  AGE: {label: Age, unit: years}
  SEX: {label: Male}
  INF_ANAM: {label: Number of earlier infarctions}
  ZSN_A: {label: Stage of earlier heart failure}
  S_AD_KBRIG: {label: Systolic pressure in the ambulance, unit: mmHg}
  D_AD_KBRIG: {label: Diastolic pressure in the ambulance, unit: mmHg}
  S_AD_ORIT: {label: Systolic pressure in intensive care, unit: mmHg}
  D_AD_ORIT: {label: Diastolic pressure in intensive care, unit: mmHg}
  O_L_POST: {label: Pulmonary oedema at admission}
  K_SH_POST: {label: Cardiogenic shock at admission}
  endocr_01: {label: Diabetes}
  K_BLOOD: {label: Potassium, unit: mmol/L}
  NA_BLOOD: {label: Sodium, unit: mmol/L}
  L_BLOOD: {label: White cell count, unit: 10⁹/L}
  ROE: {label: Erythrocyte sedimentation rate, unit: mm/h}
  TIME_B_S: {label: Band of time from onset to admission}
