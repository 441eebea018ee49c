# Add to .gitlab-ci.yml. Audits a protected preview; set PREVIEW_URL and PREVIEW_TOKEN as variables.
health:
  stage: test
  image: python:3.12
  variables:
    # Your clone of pytest-healthcheck, pinned to a commit.
    HEALTHCHECK: git+https://git.example.org/pytest-healthcheck.git@COMMIT
  before_script:
    - pip install "pytest-healthcheck @ $HEALTHCHECK"
  script:
    - >-
      pytest -o addopts= --healthcheck-url="$PREVIEW_URL"
      --healthcheck-production-url=https://example.org
      --healthcheck-header="Authorization: Bearer $PREVIEW_TOKEN"
      --healthcheck-no-browser --healthcheck-require=links,seo,security
      --healthcheck-html=reports/health.html
      --healthcheck-json=reports/health.json
      --junitxml=reports/junit.xml
  artifacts:
    when: always
    paths:
      - reports/
    reports:
      junit: reports/junit.xml
