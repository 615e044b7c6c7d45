# yaml-language-server: $schema=../schemas/promotion.json
# What a model must show, on patients that it never saw, to reach Production. An undefined criterion fails.
format: 1

# Events in the cohort.
min_events: 100

# The whole 95% interval of the log-loss gain over the constant risk must lie above this.
min_log_loss_gain: 0

# Where the calibration slope must lie.
slope: [0.7, 1.4]

# The 95% intervals of the slope and of observed over expected must each reach into this range.
calibration_overlap: [0.8, 1.25]

# Events among the patients on whom a challenger is compared with the champion.
min_compared_events: 20

# A challenger must beat the champion. But if this share of its cohort is new to the champion, it is a refit on
# newer data, and its log loss may be worse by at most this share of the champion's, at the end of the 95% interval.
refit_new_share: 0.1
refit_margin: 0.01

# With true, a version that passes waits until a person runs `prognos promote`.
approval: false
