"""The vocabulary of common subjects in software work.

A lesson says `--force-with-lease` where its skill says "branches". Small embedding models know
little of such jargon and spelling knows none, so ranking also compares the subjects that two
texts touch. Each line is `area/subject: words`; a word may stand under several.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

from meditate.core.text import FILLER, stem

_TERM = re.compile(r"e2e|a11y|i18n|k8s|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+")
_VOCABULARY = """
git/branches: git branch rebase merge conflict upstream remote push pull fetch checkout stash
  cherry worktree reflog force origin trunk submodule head detached fork tag lease reset revert
  clone shallow unmerged history
git/commits: git commit amend gitignore gitattributes untracked hook husky lfs crlf blame bisect
  staged precommit author message conventional gpg rename
git/reviews: pr gh github reviewer squash draft approval codeowners stacked review approve
  mergeable label
testing/unit: test spec vitest jest pytest unittest rspec junit assert assertion expect coverage
  suite snapshot flaky teardown parametrize xdist conftest testcase tohave timer freezegun flake
  isolation hypothesis
testing/doubles: mock stub spy fake fixture factory msw nock monkeypatch vi patch mocking stubbed
  vcr cassette faker
testing/browser: e2e playwright cypress selenium puppeteer locator selector screenshot baseline
  headless flaky devtools browser click chromium webkit visual tab console getby waitfor
database/schema: database migration migrate schema column table constraint backfill nullable enum
  alter ddl foreign seed prisma drizzle alembic supabase postgres mysql sqlite makemigrations
  concurrently model django activerecord knex flyway trigger jsonb
database/queries: sql query select join insert upsert row index transaction deadlock orm queryset
  rpc postgrest explain pool pgbouncer db eager prefetch vacuum postgresql psql mongo mongodb
  dynamodb sqlalchemy null bulk replica connection record
database/access: rls policy grant role definer invoker tenant anon
framework/rendering: react nextjs vue svelte astro component hydration hydrate ssr render
  prerender props hook useeffect suspense window tsx jsx usestate usememo rerender reactive island
  angular remix nuxt provider
framework/routing: route router routing redirect middleware params segment layout page navigate
  navigation slug metadata url searchparams pathname href
framework/data: revalidate mutation loader action fetch swr form submit tanstack zustand redux
  refetch optimistic
ui/styling: ui css tailwind theme token colour color font dark variant style stylesheet icon
  shadcn storybook animation typography palette design classname hover gradient shadow radius svg
  figma radix scss portal popover dropdown tooltip
ui/layout: ui responsive breakpoint viewport flex grid overflow width height scroll mobile iphone
  safari margin padding spacing sticky truncate px vh flexbox wrap ellipsis shrink tablet desktop
  pixel rem
ui/accessibility: accessibility accessible a11y aria focus keyboard contrast voiceover nvda
  announce label alt wcag dialog modal button reader axe landmark tabindex motion talkback
deployment/release: deploy deployment redeploy release rollback rollout promote production staging
  preview canary vercel netlify heroku fly cloudflare downtime ship live hotfix flag prod
  healthcheck
deployment/runtime: env environment serverless region cron edge cold dns domain cdn tls
  certificate nginx lambda hosting variable proxy balancer systemd vps wrangler
deployment/containers: docker dockerfile container image compose kubernetes k8s kubectl helm pod
  probe registry volume cluster ingress namespace oom sidecar configmap alpine entrypoint sigterm
  workload kubelet
infrastructure/cloud: terraform tf pulumi aws gcp azure iam bucket vpc provider infra
  infrastructure provision drift ansible opentofu cloudformation cdk rds ec2 subnet resource
  destroy tfstate tfvars
ci/pipelines: ci workflow pipeline runner artifact matrix yml gitlab jenkins circleci actions
  dependabot buildkite yaml concurrency
tooling/packages: npm pnpm yarn pip uv poetry cargo bundler gem package dependency lockfile
  install workspace monorepo turbo turborepo nx peer upgrade venv npx corepack nvm node modules
  registry semver hoist audit pyproject bun
tooling/build: build webpack vite esbuild tsc tsconfig typescript eslint prettier lint linter ruff
  mypy compiler formatter babel swc rollup sourcemap esm commonjs typecheck generic tree shaking
  codegen
terminal/shell: terminal shell bash zsh sh powershell sed grep awk xargs quote glob heredoc pipe
  stdin stdout stderr tty pager prompt interactive cwd cd sudo script exit port kill command cli
  jq curl rg tee pipefail alias chmod ssh tmux macos bsd gnu windows lsof nohup hang
agents/delegation: agent subagent delegate delegation prompt orchestrator handoff parallel context
  conversation model llm summary brief assistant claude copilot cursor orchestration specialist
  checkpoint compaction transcript
agents/tools: mcp tool
tracker/issues: jira linear trello ticket issue epic sprint backlog board assignee jql tracker
  transition subtask triage milestone kanban story adf bug estimate project asana notion
  confluence acceptance priority
api/http: api endpoint http rest graphql request response header pagination cursor openapi payload
  json serializer status idempotent idempotency webhook throttle grpc protobuf etag versioning
  deprecate deprecation client caller partner consumer post put contract sdk fastapi express zod
  validation offset
security/auth: auth authentication authorization login logout session cookie jwt oauth password
  sso permission signin mfa security token bearer saml oidc refresh admin ownership tenant
  impersonate
security/hardening: security secret credential xss csrf csp cors injection sanitize encrypt
  vulnerability leak pii signature ssrf hmac hash escape untrusted attacker exploit cve traversal
  rotate vault idor spoof upload allowlist
content/cms: cms sanity groq contentful strapi wordpress studio dataset publish editor content
  portable document asset payloadcms slug reference headless richtext
payments/billing: payment stripe paypal billing charge refund invoice subscription price currency
  cent tax checkout coupon gateway card dispute payout proration intent chargeback ledger money
jobs/queues: queue job celery sidekiq bullmq kafka rabbitmq sqs consumer enqueue worker background
  retry broker scheduler task beat schedule periodic redelivery ack poison dead letter resque
  inngest temporal
performance/caching: cache caching redis ttl expiry invalidate memcached stale evict stampede
  revalidation
performance/speed: performance latency profile lighthouse bundle lazy slow benchmark lcp memory
  throughput cls inp profiler debounce preload
observability/logs: log logging logger sentry metric trace tracing alert monitor dashboard datadog
  grafana prometheus telemetry oncall cardinality histogram percentile span opentelemetry
  traceback exception incident runbook pager slo sampling
mobile/native: ios android xcode gradle expo simulator emulator swift kotlin flutter cocoapods
  testflight native device eas mobile app metro apple plist apk aab keystore provisioning notch
  offline deeplink proguard swiftui
localisation/text: i18n locale translation translate plural rtl language localization intl icu
  timezone
docs/writing: docs documentation readme changelog markdown docstring adr comment mermaid diagram
  docusaurus mkdocs prose
messaging/mail: email mail smtp slack notification sms unsubscribe inbox resend sendgrid twilio
  bounce dkim spf template
data/pipelines: etl dbt airflow warehouse pandas dataframe parquet csv notebook spark bigquery
  snowflake dag partition scraper ingest ingestion dedupe incremental duckdb polars crawl ndjson
search/indexing: seo sitemap canonical robots crawler elasticsearch algolia noindex opengraph meta
  structured
"""


def terms(text: str) -> Iterable[str]:
    """Stemmed words, with identifiers and paths taken apart."""
    lowered = (term.lower() for term in _TERM.findall(text))
    return (_root(term) for term in lowered if term not in FILLER and len(term) > 1)


def _root(word: str) -> str:
    """`queries` meets `query`, and `committed` meets `commit`."""
    root = stem(re.sub(r"ie[sd]$", "y", word))
    return root[:-1] if len(root) > 3 and root[-1] == root[-2] else root


def subjects(counts: Mapping[str, int]) -> Counter[str]:
    """How often some terms touch each area and each subject."""
    known = _subjects_by_term()
    found: Counter[str] = Counter()
    for term, count in counts.items():
        found.update(dict.fromkeys(known.get(term, ()), min(count, 3)))
    return found


def descriptions() -> list[str]:
    """One line a subject."""
    return _VOCABULARY.replace("\n  ", " ").strip().split("\n")


@cache
def _subjects_by_term() -> dict[str, set[str]]:
    known: dict[str, set[str]] = defaultdict(set)
    for line in descriptions():
        subject, _, words = line.partition(": ")
        for term in terms(words):
            known[term] |= {subject, subject.partition("/")[0]}
    return dict(known)
