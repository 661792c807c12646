// Clients, each a thread with a connection, that send jobs and check all that comes back.
#include "tests/bench/load/load.h"
#include "tests/differential/random.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>

enum { WIDEST_WINDOW = 16 };

typedef struct Flight {
  size_t id; // 0 if the place is free.
  const Sample *sample;
  size_t matched;      // Bytes of the output so far.
  const char *outcome; // What the response must be,
  const char *unless;  // or may be instead.
  bool cancel_when_running;
} Flight;

typedef struct Client {
  Traffic *traffic;
  pthread_t thread;
  Link link;
  Flight flights[WIDEST_WINDOW];
  size_t flying;
  size_t unreadable; // Lines whose errors are due, with a null id.
  bool done_sending;
} Client;

static Flight *find_flight(Client *client, size_t id) {
  for (size_t i = 0; i < WIDEST_WINDOW; i++)
    if (client->flights[i].id == id)
      return &client->flights[i];
  fail("a message for job %zu, which awaits none: %.200s", id, client->link.line);
}

static Flight *begin_flight(Client *client, size_t id, const Sample *sample, const char *outcome) {
  Flight *flight = find_flight(client, 0);
  *flight = (Flight){id, sample, 0, outcome, outcome};
  client->flying++;
  return flight;
}

static void send_malformed(Client *client, size_t id, const Sample *sample, uint32_t way) {
  if (way == 0) {
    fprintf(client->link.out, "{\"jsonrpc\":\"2.0\",\"params\":[%.50s\n", sample->quoted);
    link_flush(&client->link);
    client->unreadable++;
  } else if (way == 1) {
    begin_flight(client, id, sample, "invalid-params");
    sample_send(&client->link, sample, id, true, ",\"priority\":\"whenever\"");
  } else {
    Sample cut = *sample;
    cut.input.length = (size_t)(strrchr(cut.input.data, '}') - cut.input.data);
    begin_flight(client, id, sample, "not compiled");
    sample_send(&client->link, &cut, id, true, "");
  }
}

// By a deadline, at once, or when the job has begun to run.
static void send_cancelled(Client *client, size_t id, const Sample *sample, uint32_t way) {
  Flight *flight = begin_flight(client, id, sample, "ok");
  flight->unless = way ? "cancelled" : "deadline";
  flight->cancel_when_running = way == 2;
  sample_send(&client->link, sample, id, way == 1, way ? "" : ",\"deadline_ms\":1");
  if (way == 1)
    link_cancel(&client->link, id);
}

// On a connection of its own: in the middle of the request, after it, or while the job runs.
static void abandon(size_t id, const Sample *sample, uint32_t way) {
  Link link = link_open();
  if (way == 0)
    fputs("{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"compile\",\"params\":{"
          "\"attached\":{\"form\":\"mlir\",\"bytes\":100000}}}\nmodule {",
          link.out);
  else
    sample_send(&link, sample, id, true, "");
  if (way == 2)
    cJSON_Delete(link_next(&link));
  link_close(&link);
}

// The id decides everything about a job, so each run sends the same ones.
static void send_job(Client *client, size_t id) {
  Traffic *traffic = client->traffic;
  uint64_t random = id;
  const Sample *sample = &traffic->samples.items[random_below(&random, traffic->samples.count)];
  bool faulty = traffic->faults && random_below(&random, 10) == 0;
  Kind kind = faulty ? MALFORMED + random_below(&random, KIND_COUNT - MALFORMED) : ORDINARY;
  uint32_t way = random_below(&random, 3);
  traffic->kinds[kind]++;
  if (kind == MALFORMED) {
    send_malformed(client, id, sample, way);
  } else if (kind == CANCELLED) {
    send_cancelled(client, id, sample, way);
  } else if (kind == ABANDONED) {
    abandon(id, sample, way);
  } else {
    bool interactive = traffic->faults && random_below(&random, 16) == 0;
    const char *params = traffic->params ? traffic->params : "";
    begin_flight(client, id, sample, "ok");
    sample_send(&client->link, sample, id, way != 0,
                interactive ? ",\"priority\":\"interactive\"" : params);
  }
}

static void compare(Flight *flight, Str piece) {
  Str rest = str_drop(flight->sample->output, flight->matched);
  if (piece.length > rest.length || memcmp(piece.data, rest.data, piece.length) != 0)
    fail("the output of job %zu is not that of --in-process", flight->id);
  flight->matched += piece.length;
}

static void take_output(Client *client, Flight *flight, const cJSON *params) {
  const cJSON *bytes = member(params, "bytes");
  if (!bytes)
    compare(flight, str(cJSON_GetStringValue(member(params, "text"))));
  char raw[16384];
  for (size_t left = bytes ? (size_t)bytes->valueint : 0; left;) {
    size_t count = left < sizeof raw ? left : sizeof raw;
    if (fread(raw, 1, count, client->link.in) != count)
      fail("the output of job %zu broke off", flight->id);
    compare(flight, (Str){raw, count});
    left -= count;
  }
}

static void take_response(Client *client, Flight *flight, const char *outcome) {
  bool expected = strcmp(outcome, flight->outcome) == 0, ok = strcmp(outcome, "ok") == 0;
  if (!expected && strcmp(outcome, flight->unless) != 0)
    fail("job %zu should be '%s': %.300s", flight->id, flight->outcome, client->link.line);
  if (ok && flight->matched != flight->sample->output.length)
    fail("the output of job %zu is short", flight->id);
  client->traffic->compared += ok;
  client->traffic->stopped += !expected;
  flight->id = 0;
  client->flying--;
}

static void take_message(Client *client) {
  cJSON *message = link_next(&client->link);
  if (!message)
    fail("a connection ended with %zu jobs unanswered", client->flying);
  const char *method = cJSON_GetStringValue(member(message, "method"));
  const cJSON *params = member(message, "params");
  const cJSON *id = member(method ? params : message, "id");
  if (cJSON_IsNumber(id) && id->valueint > 0) {
    Flight *flight = find_flight(client, (size_t)id->valueint);
    if (!method)
      take_response(client, flight, outcome_of(message));
    else if (strcmp(method, "output") == 0)
      take_output(client, flight, params);
    if (flight->id && flight->cancel_when_running && !client->done_sending)
      link_cancel(&client->link, flight->id);
    flight->cancel_when_running = false;
  } else if (client->unreadable && strcmp(outcome_of(message), "parse-error") == 0) {
    client->unreadable--;
  } else {
    fail("a message for no job: %.300s", client->link.line);
  }
  client->traffic->responses += !method;
  cJSON_Delete(message);
}

static void *run_client(void *data) {
  Client *client = data;
  Traffic *traffic = client->traffic;
  client->link = link_open();
  for (size_t id = ++traffic->begun; id <= traffic->jobs; id = ++traffic->begun) {
    send_job(client, id);
    while (client->flying == traffic->window)
      take_message(client);
  }
  client->done_sending = true;
  shutdown(fileno(client->link.out), SHUT_WR);
  while (client->flying || client->unreadable)
    take_message(client);
  if (link_next(&client->link))
    fail("a message after the last response: %.300s", client->link.line);
  link_close(&client->link);
  return NULL;
}

void traffic_start(Traffic *traffic) {
  traffic->clients = calloc(traffic->connections, sizeof(Client));
  if (!traffic->clients || traffic->window > WIDEST_WINDOW)
    fail("cannot make the clients");
  for (Client *client = traffic->clients; client < traffic->clients + traffic->connections;
       client++) {
    client->traffic = traffic;
    if (pthread_create(&client->thread, NULL, run_client, client) != 0)
      fail("cannot start a thread");
  }
}

void traffic_join(Traffic *traffic) {
  for (size_t i = 0; i < traffic->connections; i++)
    pthread_join(traffic->clients[i].thread, NULL);
  free(traffic->clients);
}
