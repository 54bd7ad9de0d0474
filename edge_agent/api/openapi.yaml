openapi: 3.1.0
info:
  title: edge-agent
  description: An offline agent for small boards. Overload lowers an answer's level and never causes an error.
security: [{}, {token: []}]
paths:
  /v1/ask:
    post:
      summary: Answer a question
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Question"}}}
      responses:
        "200":
          description: The answer, whatever its status
          content: {application/json: {schema: {$ref: "#/components/schemas/Answer"}}}
        default: &refusal
          description: 400 malformed, 401 token, 403 Host or Origin, 404, 408 slow body, 413 size, 429 rate
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
  /v1/level:
    get:
      summary: The level, and the reason for it
      responses: &level
        "200":
          description: The level now
          content: {application/json: {schema: {$ref: "#/components/schemas/Level"}}}
        default: *refusal
    put:
      summary: Set this box's level, which outlasts a restart
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [level], properties: {level: &choice {enum: [0, 1, 2, 3, auto]}}}
      responses: *level
  /v1/schedule:
    get:
      summary: A user's timers, reminders, schedules and watches, soonest first
      parameters:
        - &asker {name: user, in: query, description: "Default: owner", schema: {type: string}}
        - &tongue {name: language, in: query, description: "Default: that which set the job", schema: {enum: [en, zh]}}
      responses:
        "200":
          description: The jobs
          content:
            application/json:
              schema: {type: object, properties: {scheduled: {type: array, items: {$ref: "#/components/schemas/Job"}}}}
        default: *refusal
  /v1/schedule/{id}:
    delete:
      summary: Cancel a job. The "off" of "for a while" is done now instead
      parameters: [{name: id, in: path, required: true, schema: {type: string}}, *asker, *tongue]
      responses:
        "200":
          description: What became of it
          content: {application/json: {schema: {type: object, properties: {text: {type: string}}}}}
        default: *refusal
  /v1/inbox:
    get:
      summary: The messages that a user's jobs have left, oldest first
      parameters: [*asker, {name: after, in: query, description: Only those after this id, schema: {type: integer}}]
      responses:
        "200":
          description: "`messages`, each with `id`, `at` and `text`"
          content: {application/json: {schema: {type: object}}}
        default: *refusal
  /v1/stats:
    get:
      summary: Figures over the last 1,000 traces, as `edge-agent stats --json`, with the step cache's hit rate
      responses:
        "200":
          description: Latency, statuses, steps, levels, caches, tools and flags
          content: {application/json: {schema: {type: object}}}
        default: *refusal
  /v1/meteogram:
    get:
      summary: A week of the stored forecast, by day and by hour
      parameters:
        - {name: place, in: query, description: "A name, or latitude,longitude. Default: home", schema: {type: string}}
        - {name: name, in: query, description: The name of the place at those coordinates, schema: {type: string}}
        - {name: day, in: query, description: A day that the week must hold, schema: {type: string, format: date}}
        - {name: last_day, in: query, description: A later one, schema: {type: string, format: date}}
        - {name: temperature, in: query, description: "The unit of `shown`", schema: {enum: [C, F]}}
        - {name: depth, in: query, description: "The unit of `shown`", schema: {enum: [mm, in]}}
        - {name: language, in: query, description: "The language of `shown`", schema: {enum: [en, zh]}}
        - {name: now, in: query, description: Act as if it were this ISO time, schema: {type: string}}
      responses:
        "200":
          description: "`place`, `days` and `hours`, in metric units and the place's zone. An unknown figure is null; `shown` has the figures as answers round them."
          content: {application/json: {schema: {type: object}}}
        default: *refusal
  /v1/home:
    put:
      summary: Set the owner's home town, as "I live in…" does
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [place]
              properties: {place: {type: string, maxLength: 200}, language: {enum: [en, zh]}}
      responses:
        "200":
          description: "`place` is its name; or null, with `suggestions`, if it is unknown and nothing was stored."
          content: {application/json: {schema: {type: object}}}
        default: *refusal
  /v1/chat/completions:
    post:
      summary: OpenAI-compatible chat
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Chat"}}}
      responses:
        "200":
          description: A chat.completion, or with `stream` its chunks. `edge_agent` holds the trace's id and the level.
          content:
            application/json: {schema: {type: object}}
            text/event-stream: {schema: {type: string}}
        default: *refusal
  /v1/models:
    get:
      summary: The two model names
      responses:
        "200": {description: An OpenAI model list, content: &object {application/json: {schema: {type: object}}}}
        default: *refusal
  /v1/models/{name}:
    get:
      summary: One model
      parameters: [{name: name, in: path, required: true, schema: &model {enum: [edge-agent, edge-agent-bare]}}]
      responses:
        "200": {description: An OpenAI model, content: *object}
        default: *refusal
  /healthz:
    get:
      summary: Readiness, the level, and figures for load and board
      responses:
        "200":
          description: Only `ready` if a token is set and was not sent
          content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}
  /metrics:
    get:
      summary: Counts and gauges for Prometheus
      responses:
        "200": {description: Prometheus' text format, content: {text/plain: {schema: {type: string}}}}
        default: *refusal
  /openapi.json:
    get:
      summary: This document
      responses:
        "200": {description: OpenAPI 3.1, content: *object}
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: The server.token setting}
  schemas:
    Question:
      type: object
      required: [text]
      properties:
        text: {type: string, examples: ["Will it rain tomorrow?"]}
        now: &now {type: string, description: Answer as if it were this ISO time}
        session: {type: string, maxLength: 128, description: Keeps context between questions}
        user: &user {type: string, maxLength: 128, default: owner, description: Whose memory to use}
        level: {enum: [0, 1, 2, 3], description: The highest rung to try for this question}
        mode: {enum: [auto, react, plan, research], default: auto}
        no_cache: {type: boolean, default: false}
    Answer:
      type: object
      required: [text, status, verdict, language, level, by, cached, trace_id, elapsed_ms, steps, weather, notes]
      properties:
        text: {type: string}
        status: {enum: [answered, needs_input, no_data, declined]}
        verdict: {type: [boolean, "null"], description: For a yes/no question that the data settles}
        language: {enum: [en, zh]}
        level: &rung {type: integer, minimum: 0, maximum: 3}
        by: {enum: [model, rules, faq]}
        cached: {type: boolean}
        trace_id: {type: string}
        elapsed_ms: {type: number, description: "From arrival, so with any wait"}
        phases_ms: {type: object, additionalProperties: {type: number}}
        handoff: {type: boolean, description: Whether the case was passed to a person}
        awaits_confirmation: {type: boolean, description: Whether a change in this session waits for a yes or a no}
        notes: {type: array, items: {type: string}, description: "For the owner, such as why a rung handed down"}
        steps:
          type: array
          items:
            type: object
            properties:
              thought: {type: string}
              tool: &text {type: [string, "null"]}
              args: {type: object}
              observation: {}
              error: *text
              cached: {type: boolean}
              elapsed_ms: {type: number}
        scheduled: {type: array, description: The jobs that this request set, items: {$ref: "#/components/schemas/Job"}}
        weather:
          type: array
          description: One entry for each place and period asked about
          items:
            type: object
            properties:
              place_text: *text
              when_text: *text
              place:
                type: [object, "null"]
                properties: {name: {type: string}, country: *text, lat: {type: number}, lon: {type: number}}
              start: *text
              end: *text
              basis: {enum: [forecast, sensor, normals, none]}
              temp_min_c: &figure {type: [number, "null"]}
              temp_max_c: *figure
              precip_mm: *figure
              precip_chance_pct: *figure
    Job:
      type: object
      required: [id, kind, text, next]
      properties:
        id: {type: string}
        kind: {enum: [timer, reminder, change, ending, briefing, watch]}
        text: {type: string}
        next: {type: string, format: date-time}
    Level:
      type: object
      required: [level, effective, name, reason]
      properties: &level_fields
        level: *choice
        effective: {<<: *rung, description: The highest rung that a question can get now}
        name: {enum: [full, lean, rules, static], description: Of the effective level}
        reason: {type: string}
    Health:
      type: object
      required: [ready]
      properties:
        <<: *level_fields
        ready: {type: boolean, description: True once the model is loaded or known to be missing}
        version: {type: string}
        pid: {type: integer}
        uptime_s: {type: number}
        auto_level: {<<: *rung, description: Where the load alone puts the ladder}
        deadline_s: {type: number}
        model:
          type: object
          properties:
            state: {enum: [loading, loaded, unloaded, failed, missing]}
            pid: {type: [integer, "null"]}
            usual_s: {<<: *figure, description: What a call usually takes on this board}
        load:
          type: object
          properties:
            in_flight: {type: integer}
            model_queue: {type: integer}
            model_wait_s: {type: number}
            model_latency_s: *figure
            answers: {type: integer, description: Since the start}
        board:
          type: object
          properties:
            free_mb: *figure
            temp_c: *figure
            throttled: {type: [boolean, "null"]}
            under_voltage: {type: [boolean, "null"]}
    Chat:
      type: object
      required: [messages]
      description: System messages are read only for Home Assistant's devices. Sampling options, max_tokens among them, are accepted and ignored.
      properties:
        model: *model
        messages: {type: array, items: {type: object, required: [role]}}
        tools: {type: array, maxItems: 256, items: {type: object}}
        tool_choice: {type: [string, object]}
        stream: {type: boolean}
        stream_options: {type: object, properties: {include_usage: {type: boolean}}}
        user: *user
        now: *now
    Error:
      type: object
      properties:
        error: {type: object, properties: {message: {type: string}, type: {type: string}}}
