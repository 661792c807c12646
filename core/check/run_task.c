// The interpreter's tasks and DMA transfers. Each runs whole, either as it is started or when
// something first waits for it. So the two schedules show a buffer that is reused too early or
// freed too soon, and the early one also lets races.c find what no order of whole tasks would show.
//
// The ops of async, gpu and omp have no rows, so nothing has checked their form.
#include "core/check/machine.h"

enum { MAX_TASKS = 4096, GPU_DIMS = 6 };

static Task *task_new(Machine *m, const Op *op, void (*run)(Machine *, Task *)) {
  SUPPORT(m, m->tasks.count < MAX_TASKS, "starts too many tasks to interpret");
  Task *task = ARENA_NEW(m->arena, Task);
  *task = (Task){op, run, .id = m->tasks.count};
  VEC_PUSH(m->arena, &m->tasks, task);
  return task;
}

void tasks_begin(Machine *m) {
  m->task = task_new(m, m->op, NULL);
  m->task->is_awaited = true;
  epoch_begin(m);
}

void tasks_end(Machine *m) {
  for (uint32_t i = 0; i < m->tasks.count; i++) {
    m->op = m->tasks.items[i]->op;
    EXPECT(m, m->tasks.items[i]->is_awaited || !m->tasks.items[i]->run,
           "starts work that nothing waits for");
  }
  m->observed->tasks = m->tasks.count - 1;
}

static void task_await(Machine *m, Task *task);

static void task_run(Machine *m, Task *task) {
  task->has_run = true;
  struct {
    Task *task;
    Frame *frame;
    const Lock *locks;
    const Op *op;
  } outer = {m->task, m->frame, m->locks, m->op};
  SUPPORT(m, ++m->depth < MAX_DEPTH, "nests tasks too deeply");
  m->task = task;
  m->frame = task->frame;
  m->locks = NULL;
  // Last first, so that the late schedule also reverses tasks that nothing orders.
  for (uint32_t i = task->dependencies.count; i-- > 0;)
    task_await(m, task->dependencies.items[i]);
  epoch_begin(m);
  m->op = task->op;
  if (task->run)
    task->run(m, task);
  release_stack(m, 0);
  m->task = outer.task;
  m->frame = outer.frame;
  m->locks = outer.locks;
  m->op = outer.op;
  m->depth--;
  epoch_begin(m);
}

static void task_start(Machine *m, Task *task) {
  const Frame *frame = m->frame;
  task->frame = ARENA_NEW(m->arena, Frame);
  *task->frame = (Frame){arena_copy(m->arena, frame->values, frame->value_count * sizeof(Datum)),
                         frame->value_count};
  order_after(m, task, m->task);
  if (m->rules->schedule == SCHEDULE_EARLY)
    task_run(m, task);
}

static void task_await(Machine *m, Task *task) {
  if (!task->has_run)
    task_run(m, task);
  task->is_awaited = true;
  order_after(m, m->task, task);
}

static void await_all(Machine *m, const TaskVec *tasks) {
  for (uint32_t i = tasks->count; i-- > 0;)
    task_await(m, tasks->items[i]);
}

// Tokens and values

// A token, an async.value, or a group, which has members and no task.
typedef struct Future {
  Task *task;
  uint32_t result; // 0 for a token.
  TaskVec members;
} Future;

static bool is_future(const Type *type) {
  return type->kind == TYPE_DIALECT &&
         (str_starts_with(type->text, "async.") || str_starts_with(type->text, "gpu.async.token"));
}

static Future *future_operand(Machine *m, const Op *op, uint32_t operand) {
  SUPPORT(m, operand < op->operand_count && is_future(op_operand_type(op, operand)),
          "needs a token, a value or a group");
  return handle_operand(m, op, operand);
}

static Task *task_operand(Machine *m, const Op *op, uint32_t operand) {
  Task *task = future_operand(m, op, operand)->task;
  SUPPORT(m, task, "needs a token or a value");
  return task;
}

static void give_futures(Machine *m, const Op *op, Task *task) {
  for (uint32_t i = 0; i < op->result_count; i++) {
    SUPPORT(m, is_future(op->results[i].type), "has a result that is no token, value or group");
    define(m, &op->results[i],
           handle_new(m, arena_copy(m->arena, &(Future){task, i}, sizeof(Future))));
  }
}

// Starts the op after the tokens and values among its operands. With no token of its own, it is
// over when the op is.
static void start_after_operands(Machine *m, const Op *op, void (*run)(Machine *, Task *)) {
  SUPPORT(m, !run || (op->region_count == 1 && op_body(op, 0)), "needs one region");
  Task *task = task_new(m, op, run);
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (is_future(op_operand_type(op, i)))
      VEC_PUSH(m->arena, &task->dependencies, task_operand(m, op, i));
  give_futures(m, op, task);
  task_start(m, task);
  if (!op->result_count)
    task_await(m, task);
}

// async

// The last operands are values, which the region gets unwrapped. The runtime holds what it yields.
static void execute(Machine *m, Task *task) {
  const Op *op = task->op;
  const Block *body = op_body(op, 0);
  SUPPORT(m, body->arguments.count <= op->operand_count, "needs a value for each argument");
  for (uint32_t i = 0; i < body->arguments.count; i++) {
    const Future *value = future_operand(m, op, op->operand_count - body->arguments.count + i);
    SUPPORT(m, value->result, "needs a value for each argument");
    define(m, block_argument(body, i), value->task->results[value->result - 1]);
  }
  const Op *yield = run_region(m, op->regions[0]);
  SUPPORT(m, yield->operand_count + 1 == op->result_count,
          "needs a token and a result for each value");
  task->results = ARENA_ARRAY(m->arena, Datum, yield->operand_count);
  for (uint32_t i = 0; i < yield->operand_count; i++) {
    task->results[i] = datum_operand(m, yield, i);
    if (task->results[i].view)
      task->results[i].view->storage->held = true;
  }
}

static void run_execute(Machine *m, const Op *op) {
  start_after_operands(m, op, execute);
}

static void run_await(Machine *m, const Op *op) {
  task_await(m, task_operand(m, op, 0));
  const Future *future = future_operand(m, op, 0);
  SUPPORT(m, op->result_count == (future->result > 0), "needs a result for a value alone");
  if (future->result)
    define(m, op->results, future->task->results[future->result - 1]);
}

static void run_create_group(Machine *m, const Op *op) {
  give_futures(m, op, NULL);
}

static void run_add_to_group(Machine *m, const Op *op) {
  TaskVec *members = &future_operand(m, op, 1)->members;
  if (op->result_count)
    define(m, op->results, known(members->count));
  VEC_PUSH(m->arena, members, task_operand(m, op, 0));
}

static void run_await_all(Machine *m, const Op *op) {
  await_all(m, &future_operand(m, op, 0)->members);
}

// gpu

// The region's arguments are the indices of a block and of a thread, and then their counts.
static void enter_thread(Machine *m, const Op *op, int64_t thread, void *data) {
  const int64_t *sizes = data;
  int64_t at[MAX_RANK] = {0};
  point_at(thread, GPU_DIMS, sizes, at);
  for (uint32_t dim = 0; dim < GPU_DIMS; dim++) {
    define(m, block_argument(op_body(op, 0), dim), known(at[dim]));
    define(m, block_argument(op_body(op, 0), GPU_DIMS + dim), known(sizes[dim]));
  }
}

static void launch(Machine *m, Task *task) {
  const Op *op = task->op;
  SUPPORT(m,
          op->operand_count == task->dependencies.count + GPU_DIMS &&
              op_body(op, 0)->arguments.count == 2 * GPU_DIMS,
          "is interpreted only with a grid, a block and nothing more");
  int64_t sizes[MAX_RANK] = {0};
  int_operands(m, op, (Span){task->dependencies.count, GPU_DIMS}, sizes);
  run_iterations(m, op, &(Iterations){point_count(GPU_DIMS, sizes), enter_thread, .data = sizes});
}

static void run_launch(Machine *m, const Op *op) {
  start_after_operands(m, op, launch);
}

static void run_gpu_wait(Machine *m, const Op *op) {
  start_after_operands(m, op, NULL);
}

// omp

static void run_task_body(Machine *m, Task *task) {
  run_region(m, task->op->regions[0]);
}

static void run_omp_task(Machine *m, const Op *op) {
  SUPPORT(m, !op->operand_count && op->region_count == 1, "is interpreted only with no clauses");
  Task *task = task_new(m, op, run_task_body);
  VEC_PUSH(m->arena, &m->task->children, task);
  task_start(m, task);
}

static void run_omp_taskwait(Machine *m, const Op *op) {
  (void)op;
  await_all(m, &m->task->children);
  m->task->children.count = 0;
}

// DMA

// One element of a buffer, as the operands of a DMA name it.
typedef struct Element {
  const View *view;
  int64_t at[MAX_RANK];
} Element;

// Returns the operand that follows. Only the affine ops have maps.
static uint32_t read_element(Machine *m, const Op *op, uint32_t first, const char *map,
                             Element *element) {
  *element = (Element){view_operand(m, op, first)};
  const Attr *applied =
      op_is(op, "memref.dma_start") || op_is(op, "memref.dma_wait") ? NULL : op_attribute(op, map);
  return access_indices(m, op, first + 1, applied, element->at);
}

typedef struct Transfer {
  Element source, target, tag;
  int64_t count;
} Transfer;

// The count precedes the tag in memref.dma_start, and follows it in affine.dma_start.
static Transfer read_transfer(Machine *m, const Op *op) {
  Transfer transfer;
  bool counts_first = op_is(op, "memref.dma_start");
  uint32_t next = read_element(m, op, 0, "src_map", &transfer.source);
  next = read_element(m, op, next, "dst_map", &transfer.target);
  uint32_t end = read_element(m, op, next + counts_first, "tag_map", &transfer.tag);
  transfer.count = int_operand(m, op, counts_first ? next : end++);
  SUPPORT(m, end == op->operand_count, "is interpreted only without a stride");
  return transfer;
}

// The hardware owns the tag's contents, and several transfers may signal one tag.
static void touch_tag(Machine *m, const Element *tag) {
  lock_take(m, 0);
  view_store(m, tag->view, tag->at, (Datum){0});
  lock_release(m, 0);
}

static void transfer_elements(Machine *m, Task *task) {
  Transfer transfer = read_transfer(m, task->op);
  Element *from = &transfer.source, *to = &transfer.target;
  for (int64_t left = transfer.count; left > 0; left--) {
    view_store(m, to->view, to->at, view_load(m, from->view, from->at));
    EXPECT(m,
           left == 1 || (point_next(from->view->rank, from->view->sizes, from->at) &&
                         point_next(to->view->rank, to->view->sizes, to->at)),
           "goes out of bounds");
  }
  touch_tag(m, &transfer.tag);
}

static void run_dma_start(Machine *m, const Op *op) {
  Element tag = read_transfer(m, op).tag;
  Task *task = task_new(m, op, transfer_elements);
  task->tag = element_address(m, tag.view, tag.at);
  VEC_PUSH(m->arena, &m->transfers, task);
  task_start(m, task);
}

// It waits for the oldest transfer that has its tag.
static void run_dma_wait(Machine *m, const Op *op) {
  Element tag;
  read_element(m, op, 0, "tag_map", &tag);
  int64_t address = element_address(m, tag.view, tag.at);
  TaskVec *transfers = &m->transfers;
  uint32_t i = 0;
  while (i < transfers->count && transfers->items[i]->tag != address)
    i++;
  EXPECT(m, i < transfers->count, "waits for a tag that no transfer has");
  Task *task = transfers->items[i];
  memmove(&transfers->items[i], &transfers->items[i + 1], (--transfers->count - i) * sizeof task);
  task_await(m, task);
  touch_tag(m, &tag);
}

const Semantics task_semantics[] = {
    {"affine.dma_start", run_dma_start},
    {"affine.dma_wait", run_dma_wait},
    {"async.add_to_group", run_add_to_group},
    {"async.await", run_await},
    {"async.await_all", run_await_all},
    {"async.create_group", run_create_group},
    {"async.execute", run_execute},
    {"gpu.launch", run_launch},
    {"gpu.wait", run_gpu_wait},
    {"memref.dma_start", run_dma_start},
    {"memref.dma_wait", run_dma_wait},
    {"omp.task", run_omp_task},
    {"omp.taskwait", run_omp_taskwait},
    {NULL},
};
