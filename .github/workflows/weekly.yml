# Notebooks rot while nobody touches them, because their dependencies move on. GitHub disables a
# workflow that has a schedule after 60 idle days, so the schedule has this file to itself.
name: Weekly

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yml
