# Save as .github/workflows/health.yml. Gates each pull request on the harness and the built site.
name: Health
on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  # Your clone of pytest-healthcheck, pinned to a commit.
  HEALTHCHECK: git+https://git.example.org/pytest-healthcheck.git@COMMIT

jobs:
  health:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install "pytest-healthcheck @ $HEALTHCHECK"
      - name: Build the site
        run: npm ci && npm run build
      - name: Audit
        run: >-
          pytest -o addopts= --healthcheck=harness --healthcheck-dir=dist
          --healthcheck-no-browser --healthcheck-no-external
          --healthcheck-require=harness,links.internal,seo
          --healthcheck-html=reports/health.html
          --healthcheck-json=reports/health.json
          --healthcheck-sarif=reports/health.sarif
      - name: Keep the reports, also when the gate fails
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: health
          path: reports/
      - name: Show findings in code scanning
        if: always() && hashFiles('reports/health.sarif') != ''
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: reports/health.sarif
