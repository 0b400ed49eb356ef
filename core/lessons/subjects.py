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
  cherry worktree reflog force origin trunk submodule
git/commits: git commit amend gitignore gitattributes untracked hook husky lfs crlf blame bisect
git/reviews: pr gh github reviewer squash draft approval codeowners stacked
testing/unit: test spec vitest jest pytest unittest rspec junit assert assertion expect coverage
  suite snapshot flaky teardown
testing/doubles: mock stub spy fake fixture factory msw nock monkeypatch vi
testing/browser: e2e playwright cypress selenium puppeteer locator selector screenshot baseline
  headless flaky devtools browser click
database/schema: database migration migrate schema column table constraint backfill nullable enum
  alter ddl foreign seed prisma drizzle alembic supabase postgres mysql sqlite
database/queries: sql query select join insert upsert row index transaction deadlock orm queryset
  rpc postgrest explain pool pgbouncer db eager prefetch vacuum
database/access: rls policy grant role definer invoker tenant
framework/rendering: react nextjs vue svelte astro component hydration hydrate ssr render
  prerender props hook useeffect suspense window tsx jsx
framework/routing: route router routing redirect middleware params segment layout page
  navigate navigation slug metadata
framework/data: revalidate mutation loader action fetch swr form submit
ui/styling: ui css tailwind theme token colour color font dark variant style stylesheet icon
  shadcn storybook animation typography palette design
ui/layout: ui responsive breakpoint viewport flex grid overflow width height scroll mobile
  iphone safari margin padding spacing sticky truncate px vh
ui/accessibility: accessibility accessible a11y aria focus keyboard contrast voiceover nvda
  announce label alt wcag dialog modal button
deployment/release: deploy deployment redeploy release rollback rollout promote production
  staging preview canary vercel netlify heroku fly cloudflare downtime
deployment/runtime: env environment serverless region cron edge cold dns domain cdn tls
  certificate nginx lambda
deployment/containers: docker dockerfile container image compose kubernetes k8s kubectl helm pod
  probe registry volume
infrastructure/cloud: terraform tf pulumi aws gcp azure iam bucket vpc provider infra
  infrastructure provision drift ansible
ci/pipelines: ci workflow pipeline runner artifact matrix yml gitlab jenkins circleci
tooling/packages: npm pnpm yarn pip uv poetry cargo bundler gem package dependency lockfile
  install workspace monorepo turbo turborepo nx peer upgrade venv
tooling/build: build webpack vite esbuild tsc tsconfig typescript eslint prettier lint linter
  ruff mypy compiler formatter
terminal/shell: terminal shell bash zsh sh powershell sed grep awk xargs quote glob heredoc pipe
  stdin stdout stderr tty pager prompt interactive cwd cd sudo script exit port kill
agents/delegation: agent subagent delegate delegation prompt orchestrator handoff parallel
  context conversation model llm summary brief
agents/tools: mcp tool
tracker/issues: jira linear trello ticket issue epic sprint backlog board assignee jql tracker
  transition subtask triage milestone kanban story
api/http: api endpoint http rest graphql request response header pagination cursor openapi
  payload json serializer status idempotent idempotency webhook throttle
security/auth: auth authentication authorization login logout session cookie jwt oauth password
  sso permission signin mfa
security/hardening: security secret credential xss csrf csp cors injection sanitize encrypt
  vulnerability leak pii signature
content/cms: cms sanity groq contentful strapi wordpress studio dataset publish editor content
  portable document asset
payments/billing: payment stripe paypal billing charge refund invoice subscription price currency
  cent tax checkout coupon gateway
jobs/queues: queue job celery sidekiq bullmq kafka rabbitmq sqs consumer enqueue worker
  background retry broker scheduler
performance/caching: cache caching redis ttl expiry invalidate memcached stale evict
performance/speed: performance latency profile lighthouse bundle lazy slow benchmark lcp
observability/logs: log logging logger sentry metric trace tracing alert monitor dashboard
  datadog grafana prometheus telemetry oncall
mobile/native: ios android xcode gradle expo simulator emulator swift kotlin flutter cocoapods
  testflight native device eas
localisation/text: i18n locale translation translate plural rtl language localization
docs/writing: docs documentation readme changelog markdown docstring adr
messaging/mail: email mail smtp slack notification sms unsubscribe inbox
data/pipelines: etl dbt airflow warehouse pandas dataframe parquet csv notebook spark bigquery
  snowflake dag partition scraper
search/indexing: seo sitemap canonical robots crawler elasticsearch algolia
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
    known = defaultdict(set)
    for line in descriptions():
        subject, _, words = line.partition(": ")
        for term in terms(words):
            known[term] |= {subject, subject.partition("/")[0]}
    return dict(known)
