import pytest

from meditate.core.evidence.symbols import find_symbol

SOURCES = {
    "pkg/jobs.py": """\
LIMIT = 3
class Queue:
    def __init__(self):
        self.items = []
    @overload
    def put(self, item: int): ...
    def put(self, item):
        def check():
            LIMIT = 4
        # def gone(): in a comment
async def put():
    pass
""",
    "a.js": """\
export const retry = async (job) => {
  function wait() {}
};
class Queue {
  put(item) {}
  #drain = () => {};
}
Queue.prototype.peek = function () {};
const api = {
  close() {},
  open: () => 1,
};
module.exports.retry = retry;
exports.stop = function () {};
""",
    "a.ts": """\
export function parse(a: string): Job;
export function parse(a: unknown): Job {
  return a as Job;
}
interface Job { run(): void }
namespace Pool {
  export abstract class Worker<T> {
    @logged
    start(): void {}
  }
}
type Id = string;
enum State { Idle }
""",
    "a.tsx": """\
export const Row = ({ id }: Props) => (
  <li>{id}</li>
);
""",
    "queue/a.go": """\
package queue
const (
    Limit = 3
)
type Queue[T any] struct {
    size int
}
func (q *Queue[T]) Put(item T) {
}
func (s Stack) Put(item int) {}
func New() {}
""",
    "a.rs": """\
#[derive(Debug)]
pub struct Queue<T>(Vec<T>);
impl<T> Queue<T> {
    pub fn put(&mut self) {}
}
impl<T> fmt::Display for Queue<T> {
    fn fmt(&self) {}
}
mod limits { pub const MAX: u8 = 3; }
macro_rules! retry { () => {} }
""",
    "Queue.java": """\
class Queue {
  static final int LIMIT = 3;
  Queue() {}
  @Override
  void put(int a) {}
  void put(String a) {}
  record Slot(int n) { int twice() { return n; } }
}
""",
    "a.c": """\
#define LIMIT 3
static char *name_of(int id);
typedef struct queue {
  int size;
} queue_t;
static char *
name_of(int id) {
  struct queue *q;
}
int only_declared(void);
""",
    "a.cpp": """\
namespace jobs {
class Queue {
  void put(int a);
  int size() const { return 0; }
};
void Queue::put(int a) {}
void Queue::put(long a) {}
Queue::~Queue() {}
bool Queue::operator==(const Queue& o) const { return true; }
template <class T>
T& Box<T>::get() {}
}
""",
    "macros.c": """\
API_BEGIN(x) ]] @;
EXPORT int CALL WINAPI open_queue(IN int a, OUT int b) {
  return 1;
}
""",
    "macros.h": """\
namespace jobs VISIBILITY(default)
{
BEGIN_VERSION
class JOBS_API Queue : public Base {
  NO_DISCARD
  int& operator[](int at) { return 0; }
};
/*
   when you call drain(), it waits
*/
EXTERN int EXPORT drain OF((int a));
}
""",
    "a.rb": """\
class Stack
  def put(x)
  end
end
class Queue
  # def put is below
  def put(x)
    put(x)
  end
end
""",
    "a.cs": """\
class Queue
{
    public async Task<int> Put(int a)
    {
        return Put(a);
    }
}
""",
    "a.sh": "LIMIT=3\ndeploy() {\n  echo\n}\ndeploy\n",
}

CASES = [
    ("pkg/jobs.py", "LIMIT", [(1, 1)]),
    ("pkg/jobs.py", "Queue.put", [(5, 6), (7, 10)]),
    ("pkg/jobs.py", "`put(item)`", [(11, 12)]),
    ("pkg/jobs.py", "async def put(a: int = 1) -> None", [(11, 12)]),
    ("pkg/jobs.py", "pkg.jobs.put", [(11, 12)]),
    ("pkg/jobs.py", "class Queue", [(2, 10)]),
    ("pkg/jobs.py", "Queue.items", [(4, 4)]),
    ("pkg/jobs.py", "Queue.put.check", [(8, 9)]),
    ("pkg/jobs.py", "Stack.put", []),
    ("pkg/jobs.py", "gone", []),
    ("pkg/jobs.py", "()", []),
    ("a.js", "retry", [(1, 3)]),
    ("a.js", "wait", [(2, 2)]),
    ("a.js", "Queue#put", [(5, 5)]),
    ("a.js", "Queue.#drain", [(6, 6)]),
    ("a.js", "Queue.peek", [(8, 8)]),
    ("a.js", "api.close", [(10, 10)]),
    ("a.js", "api.open", [(11, 11)]),
    ("a.js", "stop", [(14, 14)]),
    ("a.ts", "parse", [(1, 1), (2, 4)]),
    ("a.ts", "interface Job", [(5, 5)]),
    ("a.ts", "Worker<T>.start", [(8, 9)]),
    ("a.ts", "type Id", [(12, 12)]),
    ("a.ts", "State", [(13, 13)]),
    ("a.tsx", "Row", [(1, 3)]),
    ("queue/a.go", "Limit", [(3, 3)]),
    ("queue/a.go", "Queue", [(5, 7)]),
    ("queue/a.go", "Queue.Put", [(8, 9)]),
    ("queue/a.go", "(*Queue).Put", [(8, 9)]),
    ("queue/a.go", "func (s Stack) Put(item int)", [(10, 10)]),
    ("queue/a.go", "queue.New", [(11, 11)]),
    ("a.rs", "struct Queue", [(1, 2), (3, 5), (6, 8)]),
    ("a.rs", "Queue::put", [(4, 4)]),
    ("a.rs", "<Queue<T> as Display>::fmt", [(7, 7)]),
    ("a.rs", "limits::MAX", [(9, 9)]),
    ("a.rs", "retry!", [(10, 10)]),
    ("Queue.java", "Queue", [(1, 8)]),
    ("Queue.java", "Queue.Queue", [(3, 3)]),
    ("Queue.java", "Queue.LIMIT", [(2, 2)]),
    ("Queue.java", "Queue.put(int)", [(4, 5), (6, 6)]),
    ("Queue.java", "Slot.twice", [(7, 7)]),
    ("a.c", "LIMIT", [(1, 1)]),
    ("a.c", "char *name_of(int id)", [(6, 9)]),
    ("a.c", "struct queue", [(3, 5)]),
    ("a.c", "queue_t", [(3, 5)]),
    ("a.c", "only_declared", [(10, 10)]),
    ("a.cpp", "Queue::put", [(6, 6), (7, 7)]),
    ("a.cpp", "jobs::Queue::size", [(4, 4)]),
    ("a.cpp", "Queue.~Queue", [(8, 8)]),
    ("a.cpp", "Queue::operator==", [(9, 9)]),
    ("a.cpp", "Box::get", [(10, 11)]),
    ("macros.c", "open_queue", [(2, 4)]),
    ("macros.h", "jobs::Queue", [(4, 7)]),
    ("macros.h", "Queue::operator[]", [(6, 6)]),
    ("macros.h", "drain", [(11, 11)]),
    ("a.rb", "Queue#put", [(7, 9)]),
    ("a.rb", "gone", []),
    ("a.cs", "Queue.Put", [(3, 6)]),
    ("a.sh", "deploy", [(2, 4)]),
    ("a.sh", "LIMIT", [(1, 1)]),
]


@pytest.mark.parametrize(("path", "symbol", "spans"), CASES)
def test_finds_every_definition(path, symbol, spans):
    assert find_symbol(path, SOURCES[path], symbol) == spans


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_line_endings_do_not_move_a_symbol(ending):
    source = SOURCES["pkg/jobs.py"].replace("\n", ending)
    assert find_symbol("jobs.py", source, "put") == [(11, 12)]


def test_deep_nesting_is_no_error():
    source = "const deep = " + "[" * 3000 + "]" * 3000 + ";\nfunction after() {}\n"
    assert find_symbol("a.js", source, "after") == [(2, 2)]
