# Generated from operator/reeve/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tasks.reeve.dev
spec:
  group: reeve.dev
  scope: Namespaced
  names:
    kind: Task
    plural: tasks
    singular: task
    shortNames:
    - rtask
    categories:
    - reeve
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Phase
      type: string
      jsonPath: .status.phase
    - name: Attempts
      type: integer
      jsonPath: .status.attempts[-1:].number
    - name: Progress
      type: integer
      jsonPath: .status.progress.done
    - name: Reason
      type: string
      jsonPath: .status.reason
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    - name: Worker
      type: string
      jsonPath: .spec.worker
      priority: 1
    - name: Item
      type: string
      jsonPath: .metadata.annotations.reeve\.dev/item
      priority: 1
    - name: Message
      type: string
      jsonPath: .status.message
      priority: 1
    schema:
      openAPIV3Schema:
        description: One piece of work, with all its attempts. A Workflow creates a Task for each step or item; you can too.
        properties:
          spec:
            description: What to run. Only suspend and cancel can be changed.
            properties:
              worker:
                description: The Worker to run.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                type: string
              run:
                description: A program to run, given inline.
                properties:
                  image:
                    description: The container image. With `python`, `llm`, `http` or `mcp` it replaces the shipped one, and
                      must have the worker SDK.
                    maxLength: 512
                    pattern: ^\S+$
                    type: string
                  command:
                    description: 'Replaces the image''s entrypoint. With `script`, the program that runs it: by default the
                      one on its #! line, or else sh. Never evaluated.'
                    items:
                      type: string
                    maxItems: 256
                    minItems: 1
                    type: array
                  args:
                    description: The program's arguments. An item may be exactly one expression, in which `input` is the Task's
                      input.
                    items:
                      type: string
                    maxItems: 256
                    type: array
                  script:
                    description: A script, whose path is passed to `command` before `args`. Never evaluated.
                    minLength: 1
                    type: string
                  python:
                    description: Python source that defines run(input, task) and returns the output. Never evaluated.
                    minLength: 1
                    type: string
                  requirements:
                    description: Packages for `python` to import, like pandas==2.3.*, or that have the server of `mcp.command`.
                      They are installed once, as wheels from the namespace's package index. Not with `image`.
                    items:
                      maxLength: 200
                      pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*(\[[A-Za-z0-9._, -]+\])?( *(===?|~=|!=|<=?|>=?) *[A-Za-z0-9.*+!]+(
                        *, *(===?|~=|!=|<=?|>=?) *[A-Za-z0-9.*+!]+)*)?$
                      type: string
                    maxItems: 128
                    minItems: 1
                    type: array
                  llm:
                    description: One model call. The answer follows the output schema; without a schema, the output is {text}.
                    properties:
                      api:
                        description: OpenAI (default; also vLLM, llama.cpp and Ollama) or Anthropic. The key is read from
                          LLM_API_KEY.
                        enum:
                        - OpenAI
                        - Anthropic
                        type: string
                      baseURL:
                        description: 'Where the server is, as the provider''s own SDK takes it. It may end in a query, like
                          Azure''s ?api-version=. Default: the provider''s. Never evaluated.'
                        maxLength: 2048
                        minLength: 1
                        type: string
                        x-kubernetes-validations:
                        - message: write an address like http://model:8080/v1, with no expression
                          rule: self.matches(r'^https?://[-A-Za-z0-9._:\[\]]+(/[-A-Za-z0-9._~/:@=+]*)?(\?[-A-Za-z0-9._~=&%+]+)?$')
                      model:
                        description: The model's name. May hold expressions, in which `input` is the Task's input.
                        maxLength: 512
                        minLength: 1
                        type: string
                      system:
                        description: The instructions. May hold expressions.
                        type: string
                      prompt:
                        description: 'The question. May hold expressions, and one that gives an image or PDF file, or a list
                          of them, attaches it. Default: the input, as JSON unless it is a string; with `toolCalls`, the objective.'
                        type: string
                      toolCalls:
                        description: 'For a supervisor''s planner: offer the Workers through the provider''s own tool calling,
                          in one conversation.'
                        type: boolean
                      record:
                        description: Whether to store the exact request and reply, where the namespace has the file service.
                          Default true.
                        type: boolean
                      maxTokens:
                        description: The longest answer; one that is cut off fails the attempt. Default 4096.
                        minimum: 1
                        type: integer
                      responseFormat:
                        description: 'What the server is asked to enforce when there is an output schema: JSONSchema (default),
                          JSONObject for any JSON, or Text for nothing. The schema is always in the prompt too, and the answer
                          is always checked against it.'
                        enum:
                        - JSONSchema
                        - JSONObject
                        - Text
                        type: string
                      temperature:
                        description: The sampling temperature. It is sent only if set, since some models refuse it.
                        maximum: 2
                        minimum: 0
                        type: number
                      price:
                        description: Turns tokens into cost, for `usage` and budgets.
                        properties:
                          input:
                            description: 'What a million tokens of prompt cost: a decimal number in quotes.'
                            maxLength: 49
                            minLength: 1
                            type: string
                            x-kubernetes-validations:
                            - message: write a decimal number in quotes, like "0.50"
                              rule: self.matches(r'^[0-9]{1,18}(\.[0-9]{1,30})?$')
                          output:
                            description: What a million tokens of answer cost.
                            maxLength: 49
                            minLength: 1
                            type: string
                            x-kubernetes-validations:
                            - message: write a decimal number in quotes, like "0.50"
                              rule: self.matches(r'^[0-9]{1,18}(\.[0-9]{1,30})?$')
                          cachedInput:
                            description: 'What a million tokens of prompt cost when the provider reads them from its cache.
                              Default: `input`.'
                            maxLength: 49
                            minLength: 1
                            type: string
                            x-kubernetes-validations:
                            - message: write a decimal number in quotes, like "0.50"
                              rule: self.matches(r'^[0-9]{1,18}(\.[0-9]{1,30})?$')
                        required:
                        - input
                        - output
                        type: object
                      timeout:
                        description: The time limit for the call, including waits for a busy server. Default 10m.
                        maxLength: 42
                        minLength: 1
                        type: string
                        x-kubernetes-validations:
                        - message: write a duration like 90s, 1h30m or 7d
                          rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                    required:
                    - model
                    type: object
                  http:
                    description: One HTTP request. The output is {status, headers, body}.
                    properties:
                      method:
                        description: 'The HTTP method. Default: POST with a body, else GET.'
                        enum:
                        - GET
                        - HEAD
                        - POST
                        - PUT
                        - PATCH
                        - DELETE
                        type: string
                      url:
                        description: The URL. Its path and query may hold expressions, whose values are percent-encoded. Its
                          host may not.
                        maxLength: 8192
                        type: string
                      query:
                        description: Parameters, which may hold expressions. A list repeats its parameter, and null leaves
                          it out.
                        additionalProperties:
                          nullable: true
                          x-kubernetes-preserve-unknown-fields: true
                        type: object
                        x-kubernetes-map-type: atomic
                      headers:
                        description: Request headers, whose values may hold expressions. Idempotency-Key is added.
                        additionalProperties:
                          maxLength: 8192
                          type: string
                        maxProperties: 64
                        type: object
                      secretHeaders:
                        description: Headers whose values come from Secrets, and never reach status or logs.
                        items:
                          properties:
                            name:
                              description: The header's name.
                              maxLength: 256
                              pattern: ^[-A-Za-z0-9!#$%&*+.^_`|~]+$
                              type: string
                            env:
                              description: 'The variable that holds its value: the `env` of one of the Worker''s access.secrets.'
                              maxLength: 253
                              type: string
                            prefix:
                              description: Text to put before the value, like "Bearer ".
                              maxLength: 256
                              pattern: ^[ -~]*$
                              type: string
                          required:
                          - name
                          - env
                          type: object
                        maxItems: 8
                        type: array
                      body:
                        description: The request body, which may hold expressions. Sent as JSON, unless Content-Type says
                          form or text. If it is one expression that gives a file from the input, the file's content is sent.
                        x-kubernetes-preserve-unknown-fields: true
                      saveAs:
                        description: Stores the response's body as a file with this name. The output's `body` is then that
                          file.
                        maxLength: 63
                        minLength: 1
                        type: string
                        x-kubernetes-validations:
                        - message: write a file name like report.pdf, with no expression
                          rule: self.matches(r'^[A-Za-z0-9_][-A-Za-z0-9._]*$')
                      expectStatus:
                        description: 'The statuses that count as success. Default: any 2xx. No redirect is followed.'
                        items:
                          maximum: 599
                          minimum: 200
                          type: integer
                        maxItems: 32
                        minItems: 1
                        type: array
                      timeout:
                        description: The time limit for the whole request. Default 1m.
                        maxLength: 42
                        minLength: 1
                        type: string
                        x-kubernetes-validations:
                        - message: write a duration like 90s, 1h30m or 7d
                          rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                    required:
                    - url
                    type: object
                    x-kubernetes-validations:
                    - message: body does not apply with GET or HEAD; use query, or another method
                      rule: '!has(dyn(self).body) || !has(self.method) || !(self.method in [''GET'', ''HEAD''])'
                  mcp:
                    description: One call to a tool of an MCP server. The output is the tool's structured result, or else
                      {text}.
                    properties:
                      url:
                        description: The Streamable HTTP endpoint of the server. Never evaluated.
                        maxLength: 2048
                        minLength: 1
                        type: string
                        x-kubernetes-validations:
                        - message: write an address like http://tools:8080/mcp, with no expression
                          rule: self.matches(r'^https?://[-A-Za-z0-9._:\[\]]+(/[-A-Za-z0-9._~/:@=+]*)?(\?[-A-Za-z0-9._~=&%+]+)?$')
                      command:
                        description: A stdio server to start in the same container, from `requirements` or `image`. Never
                          evaluated.
                        items:
                          maxLength: 32768
                          pattern: ^[^\x00]*$
                          type: string
                        maxItems: 256
                        minItems: 1
                        type: array
                      tool:
                        description: The tool's name, as the server lists it. Never evaluated.
                        maxLength: 256
                        minLength: 1
                        type: string
                      arguments:
                        description: 'The tool''s arguments, which may hold expressions and must give an object. Default:
                          the Task''s input.'
                        x-kubernetes-preserve-unknown-fields: true
                      headers:
                        description: Headers for every request to `url`. Never evaluated.
                        additionalProperties:
                          maxLength: 8192
                          pattern: ^[ -~]*$
                          type: string
                        maxProperties: 64
                        type: object
                      secretHeaders:
                        description: Headers whose values come from Secrets, and never reach status or logs.
                        items:
                          properties:
                            name:
                              description: The header's name.
                              maxLength: 256
                              pattern: ^[-A-Za-z0-9!#$%&*+.^_`|~]+$
                              type: string
                            env:
                              description: 'The variable that holds its value: the `env` of one of the Worker''s access.secrets.'
                              maxLength: 253
                              type: string
                            prefix:
                              description: Text to put before the value, like "Bearer ".
                              maxLength: 256
                              pattern: ^[ -~]*$
                              type: string
                          required:
                          - name
                          - env
                          type: object
                        maxItems: 8
                        type: array
                      timeout:
                        description: The time limit for starting or reaching the server, and the call. Default 5m.
                        maxLength: 42
                        minLength: 1
                        type: string
                        x-kubernetes-validations:
                        - message: write a duration like 90s, 1h30m or 7d
                          rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                    required:
                    - tool
                    type: object
                    x-kubernetes-validations:
                    - message: set exactly one of url and command
                      rule: '(has(dyn(self).url) ? 1 : 0) + (has(dyn(self).command) ? 1 : 0) == 1'
                    - message: headers applies only with url
                      rule: '!has(dyn(self).headers) || has(dyn(self).url)'
                    - message: secretHeaders applies only with url
                      rule: '!has(dyn(self).secretHeaders) || has(dyn(self).url)'
                  env:
                    description: Environment variables. Never evaluated.
                    additionalProperties:
                      type: string
                    maxProperties: 256
                    type: object
                  resources:
                    description: CPU, memory and other resources for the container.
                    properties:
                      requests:
                        description: 'As on a container. Default: 10m of cpu and 32Mi of memory.'
                        additionalProperties:
                          pattern: ^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+))([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        maxProperties: 16
                        type: object
                      limits:
                        description: 'As on a container. Default: 512Mi of memory, or the request if there is one.'
                        additionalProperties:
                          pattern: ^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+))([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        maxProperties: 16
                        type: object
                    type: object
                    x-kubernetes-validations:
                    - message: 'remove limits.ephemeral-storage: a worker evicted for it can look like one that succeeded'
                      rule: '!has(self.limits) || !(''ephemeral-storage'' in self.limits)'
                  outputFormat:
                    description: 'How to read $REEVE_OUTPUT: as JSON (default), or as Text less one final newline. `python`
                      always gives JSON.'
                    enum:
                    - JSON
                    - Text
                    type: string
                  outputFiles:
                    description: 'Files that the program writes, each at the path in $OUTPUT_<NAME>, and that become these
                      keys of the output: a File, a Directory, or a List with one value for each entry of a directory, sorted
                      by name.'
                    additionalProperties:
                      enum:
                      - File
                      - Directory
                      - List
                      type: string
                    maxProperties: 64
                    minProperties: 1
                    type: object
                  scratch:
                    description: Empty, writable folders on the node's disk. Each attempt gets its own.
                    items:
                      properties:
                        path:
                          description: Where the folder is mounted. With /tmp, that folder is on disk and not in memory.
                          maxLength: 1024
                          pattern: ^/[^:]*$
                          type: string
                        size:
                          description: Disk space to reserve on the node, as a request for ephemeral-storage. It is not a
                            limit.
                          maxLength: 12
                          minLength: 1
                          type: string
                          x-kubernetes-validations:
                          - message: write a size like 512Mi or 2Gi
                            rule: self.matches(r'^[1-9][0-9]{0,5}(\.[0-9]{1,3})?([KMGT]i|[kMGT])$')
                      required:
                      - path
                      type: object
                    maxItems: 16
                    type: array
                  sharedMemory:
                    description: The size of /dev/shm. What is written there counts as memory, so this is added to the default
                      memory limit.
                    maxLength: 12
                    minLength: 1
                    type: string
                    x-kubernetes-validations:
                    - message: write a size like 512Mi or 2Gi
                      rule: self.matches(r'^[1-9][0-9]{0,5}(\.[0-9]{1,3})?([KMGT]i|[kMGT])$')
                  reports:
                    description: 'Gives each attempt a TaskReport for checkpoints, progress, usage and outputs up to 200 KiB.
                      Default: true for `python`, `llm`, `http` and `mcp`, else false.'
                    type: boolean
                type: object
                x-kubernetes-validations:
                - messageExpression: '!(has(dyn(self).image) || has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http)
                    || has(dyn(self).mcp)) ? "set image, python, llm, http or mcp" : !((has(dyn(self).python) ? 1 : 0) + (has(dyn(self).llm)
                    ? 1 : 0) + (has(dyn(self).http) ? 1 : 0) + (has(dyn(self).mcp) ? 1 : 0) <= 1) ? "set only one of python,
                    llm, http and mcp" : !(!(has(dyn(self).command) && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http)
                    || has(dyn(self).mcp)))) ? "command does not apply with python, llm, http or mcp; remove one" : !(!(has(dyn(self).args)
                    && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) ? "args
                    does not apply with python, llm, http or mcp; remove one" : !(!(has(dyn(self).script) && (has(dyn(self).python)
                    || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) ? "script does not apply with python,
                    llm, http or mcp; remove one" : !(!(has(dyn(self).outputFormat) && (has(dyn(self).llm) || has(dyn(self).http)
                    || has(dyn(self).mcp)))) ? "outputFormat does not apply with llm, http or mcp; remove one" : !(!(has(dyn(self).outputFiles)
                    && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) ? "outputFiles
                    does not apply with python, llm, http or mcp; remove one" : !(!has(dyn(self).requirements) || has(dyn(self).python)
                    || has(dyn(self).mcp)) ? "requirements applies only with python or mcp" : !(!(has(dyn(self).requirements)
                    && (has(dyn(self).image)))) ? "requirements does not apply with image; remove one" : '''''
                  optionalOldSelf: true
                  rule: '(oldSelf.hasValue() && self == oldSelf.value()) || (has(dyn(self).image) || has(dyn(self).python)
                    || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)) && ((has(dyn(self).python) ? 1 : 0)
                    + (has(dyn(self).llm) ? 1 : 0) + (has(dyn(self).http) ? 1 : 0) + (has(dyn(self).mcp) ? 1 : 0) <= 1) &&
                    (!(has(dyn(self).command) && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp))))
                    && (!(has(dyn(self).args) && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp))))
                    && (!(has(dyn(self).script) && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http) ||
                    has(dyn(self).mcp)))) && (!(has(dyn(self).outputFormat) && (has(dyn(self).llm) || has(dyn(self).http)
                    || has(dyn(self).mcp)))) && (!(has(dyn(self).outputFiles) && (has(dyn(self).python) || has(dyn(self).llm)
                    || has(dyn(self).http) || has(dyn(self).mcp)))) && (!has(dyn(self).requirements) || has(dyn(self).python)
                    || has(dyn(self).mcp)) && (!(has(dyn(self).requirements) && (has(dyn(self).image))))'
              timeout:
                description: The time limit for one attempt, from its container's start. Default 1h, but none for a `wait`.
                maxLength: 42
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: write a duration like 90s, 1h30m or 7d
                  rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
              retry:
                description: Further attempts after a failure, a time-out, an invalid output or an unknown outcome.
                properties:
                  limit:
                    description: Further attempts after the first. Default 0.
                    maximum: 10000
                    minimum: 0
                    type: integer
                  backoff:
                    description: The wait before the first retry, which then doubles, with jitter. Default 1s.
                    maxLength: 42
                    minLength: 1
                    type: string
                    x-kubernetes-validations:
                    - message: write a duration like 90s, 1h30m or 7d
                      rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                  maxBackoff:
                    description: The longest wait. Default 5m, or `backoff` if that is longer.
                    maxLength: 42
                    minLength: 1
                    type: string
                    x-kubernetes-validations:
                    - message: write a duration like 90s, 1h30m or 7d
                      rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                type: object
              startTimeout:
                description: How long to wait for a missing Worker, a refused create or a pod that cannot start. Default 10m.
                maxLength: 42
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: write a duration like 90s, 1h30m or 7d
                  rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
              fallback:
                description: Workers to try in order when the previous one has failed for good. Each gets the full `retry`.
                items:
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  type: string
                maxItems: 8
                type: array
              outputSchema:
                description: JSON Schema for the output, checked in addition to the Worker's.
                additionalProperties:
                  nullable: true
                  x-kubernetes-preserve-unknown-fields: true
                type: object
                x-kubernetes-map-type: atomic
              validate:
                description: Checks on the output, by rules, a validator and people. No other step sees the output until all
                  allow it.
                properties:
                  rules:
                    description: Expressions that are checked first. If several fail, a Block outweighs any Revise.
                    items:
                      properties:
                        check:
                          description: An expression that must be true. It can read `output`.
                          maxLength: 4096
                          type: string
                        reason:
                          description: The message to give if the check fails. May hold expressions.
                          maxLength: 4096
                          type: string
                        verdict:
                          description: 'The verdict if the check fails: Block (default) or Revise.'
                          enum:
                          - Block
                          - Revise
                          type: string
                      required:
                      - check
                      type: object
                    maxItems: 32
                    minItems: 1
                    type: array
                  worker:
                    description: 'A Worker to ask second. It gets {input, output}, and returns {verdict: Allow | Block | Revise,
                      reasons}.'
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                  approval:
                    description: The people who must approve the output. They are asked last.
                    properties:
                      users:
                        description: The users who may decide, by their Kubernetes user names, or as sso:NAME for the web
                          server's.
                        items:
                          maxLength: 512
                          minLength: 1
                          type: string
                        maxItems: 64
                        minItems: 1
                        type: array
                      groups:
                        description: Groups whose members may decide. A ServiceAccount counts only if it is named in `users`.
                        items:
                          maxLength: 512
                          minLength: 1
                          type: string
                        maxItems: 64
                        minItems: 1
                        type: array
                      excludeUsers:
                        description: The users who may not decide, whatever their groups.
                        items:
                          maxLength: 512
                          minLength: 1
                          type: string
                        maxItems: 64
                        minItems: 1
                        type: array
                      quorum:
                        description: How many different people must approve. Default 1. A single Reject ends the request.
                        maximum: 20
                        minimum: 1
                        type: integer
                      timeout:
                        description: How long to wait for a decision before failing with ApprovalExpired. Default 7d.
                        maxLength: 42
                        minLength: 1
                        type: string
                        x-kubernetes-validations:
                        - message: write a duration like 90s, 1h30m or 7d
                          rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                      message:
                        description: What to tell the reviewers. May hold expressions.
                        maxLength: 4096
                        type: string
                      notify:
                        description: A Worker that receives the request as its input, in order to notify the reviewers.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: set users or groups
                      rule: has(dyn(self).users) || has(dyn(self).groups)
                    - message: quorum is more than there are users; lower it, or add users or groups
                      rule: has(self.groups) || !has(self.quorum) || !has(self.users) || self.quorum <= size(self.users)
                  maxRevisions:
                    description: How many times Revise may run the worker again, with the reasons and its last output. Default
                      0.
                    maximum: 100
                    minimum: 0
                    type: integer
                  backoff:
                    description: The wait before a revision. Default none.
                    maxLength: 42
                    minLength: 1
                    type: string
                    x-kubernetes-validations:
                    - message: write a duration like 90s, 1h30m or 7d
                      rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                type: object
                x-kubernetes-validations:
                - message: set rules, worker or approval
                  rule: has(dyn(self).rules) || has(dyn(self).worker) || has(dyn(self).approval)
              approval:
                description: People who must approve the worker's exact input first. A step with only `approval` just waits
                  for them.
                properties:
                  users:
                    description: The users who may decide, by their Kubernetes user names, or as sso:NAME for the web server's.
                    items:
                      maxLength: 512
                      minLength: 1
                      type: string
                    maxItems: 64
                    minItems: 1
                    type: array
                  groups:
                    description: Groups whose members may decide. A ServiceAccount counts only if it is named in `users`.
                    items:
                      maxLength: 512
                      minLength: 1
                      type: string
                    maxItems: 64
                    minItems: 1
                    type: array
                  excludeUsers:
                    description: The users who may not decide, whatever their groups.
                    items:
                      maxLength: 512
                      minLength: 1
                      type: string
                    maxItems: 64
                    minItems: 1
                    type: array
                  quorum:
                    description: How many different people must approve. Default 1. A single Reject ends the request.
                    maximum: 20
                    minimum: 1
                    type: integer
                  timeout:
                    description: How long to wait for a decision before failing with ApprovalExpired. Default 7d.
                    maxLength: 42
                    minLength: 1
                    type: string
                    x-kubernetes-validations:
                    - message: write a duration like 90s, 1h30m or 7d
                      rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                  message:
                    description: What to tell the reviewers. May hold expressions.
                    maxLength: 4096
                    type: string
                  notify:
                    description: A Worker that receives the request as its input, in order to notify the reviewers.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                  editable:
                    description: The top-level fields of the input that a reviewer may correct when approving.
                    items:
                      maxLength: 256
                      minLength: 1
                      type: string
                    maxItems: 32
                    minItems: 1
                    type: array
                type: object
                x-kubernetes-validations:
                - message: set users or groups
                  rule: has(dyn(self).users) || has(dyn(self).groups)
                - message: quorum is more than there are users; lower it, or add users or groups
                  rule: has(self.groups) || !has(self.quorum) || !has(self.users) || self.quorum <= size(self.users)
              escalate:
                description: 'People to ask instead of failing: Approve tries again, Reject fails.'
                properties:
                  users:
                    description: The users who may decide, by their Kubernetes user names, or as sso:NAME for the web server's.
                    items:
                      maxLength: 512
                      minLength: 1
                      type: string
                    maxItems: 64
                    minItems: 1
                    type: array
                  groups:
                    description: Groups whose members may decide. A ServiceAccount counts only if it is named in `users`.
                    items:
                      maxLength: 512
                      minLength: 1
                      type: string
                    maxItems: 64
                    minItems: 1
                    type: array
                  excludeUsers:
                    description: The users who may not decide, whatever their groups.
                    items:
                      maxLength: 512
                      minLength: 1
                      type: string
                    maxItems: 64
                    minItems: 1
                    type: array
                  quorum:
                    description: How many different people must approve. Default 1. A single Reject ends the request.
                    maximum: 20
                    minimum: 1
                    type: integer
                  timeout:
                    description: How long to wait for a decision before failing with ApprovalExpired. Default 7d.
                    maxLength: 42
                    minLength: 1
                    type: string
                    x-kubernetes-validations:
                    - message: write a duration like 90s, 1h30m or 7d
                      rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                  message:
                    description: What to tell the reviewers. May hold expressions.
                    maxLength: 4096
                    type: string
                  notify:
                    description: A Worker that receives the request as its input, in order to notify the reviewers.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                type: object
                x-kubernetes-validations:
                - message: set users or groups
                  rule: has(dyn(self).users) || has(dyn(self).groups)
                - message: quorum is more than there are users; lower it, or add users or groups
                  rule: has(self.groups) || !has(self.quorum) || !has(self.users) || self.quorum <= size(self.users)
              idempotencyKey:
                description: Within the namespace, a Worker runs once for each key. Other Tasks with that key reuse the result.
                maxLength: 1024
                minLength: 1
                type: string
              idempotencyTTL:
                description: How long the result for `idempotencyKey` is reused. Default 24h.
                maxLength: 42
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: write a duration like 90s, 1h30m or 7d
                  rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
              supervise:
                description: A bounded loop in which a planner proposes calls, and each runs as a Task of its own.
                properties:
                  planner:
                    description: The Worker that proposes each round's calls, or says that it is done.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                  workers:
                    description: The only Workers that the planner may call.
                    items:
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    maxItems: 32
                    minItems: 1
                    type: array
                  maxRounds:
                    description: The most times that the planner is asked, until a resume or an edit. The last round's calls
                      do not run.
                    maximum: 1000
                    minimum: 1
                    type: integer
                  maxCalls:
                    description: The most calls in one round; further ones come back as errors. Default 10.
                    maximum: 50
                    minimum: 1
                    type: integer
                  historyRounds:
                    description: How many of the last rounds' calls the planner is shown. Default all.
                    minimum: 0
                    type: integer
                  budget:
                    description: A spending limit for the planner and all calls together.
                    properties:
                      attempts:
                        description: The maximum number of attempts, including failed and superseded ones. It is never exceeded.
                        minimum: 0
                        type: integer
                      tokens:
                        description: The maximum number of tokens, as workers report them. Attempts that are running can overshoot
                          it.
                        minimum: 0
                        type: integer
                      cost:
                        description: The maximum cost that workers report, as a decimal number in quotes. Running attempts
                          can overshoot it.
                        maxLength: 49
                        minLength: 1
                        type: string
                        x-kubernetes-validations:
                        - message: write a decimal number in quotes, like "0.50"
                          rule: self.matches(r'^[0-9]{1,18}(\.[0-9]{1,30})?$')
                    type: object
                    x-kubernetes-validations:
                    - message: set attempts, tokens or cost
                      rule: has(dyn(self).attempts) || has(dyn(self).tokens) || has(dyn(self).cost)
                  retry:
                    description: Further attempts for the planner and for each call. An atMostOnce Worker that may have started
                      gets none.
                    properties:
                      limit:
                        description: Further attempts after the first. Default 0.
                        maximum: 10000
                        minimum: 0
                        type: integer
                      backoff:
                        description: The wait before the first retry, which then doubles, with jitter. Default 1s.
                        maxLength: 42
                        minLength: 1
                        type: string
                        x-kubernetes-validations:
                        - message: write a duration like 90s, 1h30m or 7d
                          rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                      maxBackoff:
                        description: The longest wait. Default 5m, or `backoff` if that is longer.
                        maxLength: 42
                        minLength: 1
                        type: string
                        x-kubernetes-validations:
                        - message: write a duration like 90s, 1h30m or 7d
                          rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                    type: object
                  callTimeout:
                    description: The time limit for one attempt of the planner or of a call. Default 1h.
                    maxLength: 42
                    minLength: 1
                    type: string
                    x-kubernetes-validations:
                    - message: write a duration like 90s, 1h30m or 7d
                      rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                required:
                - planner
                - workers
                - maxRounds
                type: object
              template:
                description: A WorkflowTemplate to run as a child Workflow, whose output is the result. Not for a standalone
                  Task.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                type: string
              wait:
                description: Waits for a duration, a time or a signal, with no pod. Not for a standalone Task.
                properties:
                  for:
                    description: A duration, like 90s, 1h30m or 7d. May hold expressions.
                    maxLength: 4096
                    minLength: 1
                    type: string
                  until:
                    description: A time with its zone, like 2030-01-31T09:00:00Z. May hold expressions.
                    maxLength: 4096
                    minLength: 1
                    type: string
                  signal:
                    description: Waits for a Signal, whose data is the step's output. Write {} to accept any.
                    properties:
                      schema:
                        description: JSON Schema that a signal's data must match.
                        additionalProperties:
                          nullable: true
                          x-kubernetes-preserve-unknown-fields: true
                        type: object
                        x-kubernetes-map-type: atomic
                      when:
                        description: An expression that must be true of a signal. It reads the signal's data as `signal`.
                        maxLength: 4096
                        minLength: 1
                        type: string
                    type: object
                type: object
                x-kubernetes-validations:
                - message: set exactly one of for, until and signal
                  rule: '(has(dyn(self).for) ? 1 : 0) + (has(dyn(self).until) ? 1 : 0) + (has(dyn(self).signal) ? 1 : 0) ==
                    1'
              input:
                description: What the worker is handed; default {}. Expressions in it are not evaluated.
                nullable: true
                x-kubernetes-preserve-unknown-fields: true
              checkpoint:
                description: The checkpoint that the first attempt is handed. Only a Workflow sets it, when it resumes a step.
                x-kubernetes-preserve-unknown-fields: true
              scope:
                description: The variables that the Task's rules and messages can read. A Workflow sets them; the default
                  is {input}.
                x-kubernetes-preserve-unknown-fields: true
              suspend:
                description: Holds back new attempts.
                type: boolean
              cancel:
                description: Stops the running attempt and ends the Task.
                type: boolean
            type: object
            x-kubernetes-validations:
            - messageExpression: '!((has(dyn(self).worker) ? 1 : 0) + (has(dyn(self).run) ? 1 : 0) + (has(dyn(self).supervise)
                ? 1 : 0) + (has(dyn(self).template) ? 1 : 0) + (has(dyn(self).wait) ? 1 : 0) == 1 || (!(has(dyn(self).worker)
                || has(dyn(self).run) || has(dyn(self).supervise) || has(dyn(self).template) || has(dyn(self).wait)) && has(dyn(self).approval)))
                ? "set exactly one of worker, run, supervise, template and wait, or approval alone" : !(!has(dyn(self).startTimeout)
                || has(dyn(self).worker) || has(dyn(self).run)) ? "startTimeout applies only with worker or run" : !(!has(dyn(self).retry)
                || has(dyn(self).worker) || has(dyn(self).run)) ? "retry applies only with worker or run" : !(!has(dyn(self).fallback)
                || has(dyn(self).worker) || has(dyn(self).run)) ? "fallback applies only with worker or run" : !(!has(dyn(self).outputSchema)
                || has(dyn(self).worker) || has(dyn(self).run)) ? "outputSchema applies only with worker or run" : !(!has(dyn(self).validate)
                || has(dyn(self).worker) || has(dyn(self).run)) ? "validate applies only with worker or run" : !(!has(dyn(self).idempotencyKey)
                || has(dyn(self).worker) || has(dyn(self).run)) ? "idempotencyKey applies only with worker or run" : !(!has(dyn(self).timeout)
                || has(dyn(self).worker) || has(dyn(self).run) || has(dyn(self).supervise) || has(dyn(self).wait)) ? "timeout
                applies only with worker, run, supervise or wait" : !(!has(dyn(self).escalate) || has(dyn(self).worker) ||
                has(dyn(self).run) || has(dyn(self).supervise)) ? "escalate applies only with worker, run or supervise" :
                !(!has(dyn(self).idempotencyTTL) || has(dyn(self).idempotencyKey)) ? "idempotencyTTL applies only with idempotencyKey"
                : !(!(has(dyn(self).approval) && (has(dyn(self).supervise) || has(dyn(self).template) || has(dyn(self).wait))))
                ? "approval does not apply with supervise, template or wait; remove one" : '''''
              optionalOldSelf: true
              rule: '(oldSelf.hasValue() && self == oldSelf.value()) || ((has(dyn(self).worker) ? 1 : 0) + (has(dyn(self).run)
                ? 1 : 0) + (has(dyn(self).supervise) ? 1 : 0) + (has(dyn(self).template) ? 1 : 0) + (has(dyn(self).wait) ?
                1 : 0) == 1 || (!(has(dyn(self).worker) || has(dyn(self).run) || has(dyn(self).supervise) || has(dyn(self).template)
                || has(dyn(self).wait)) && has(dyn(self).approval))) && (!has(dyn(self).startTimeout) || has(dyn(self).worker)
                || has(dyn(self).run)) && (!has(dyn(self).retry) || has(dyn(self).worker) || has(dyn(self).run)) && (!has(dyn(self).fallback)
                || has(dyn(self).worker) || has(dyn(self).run)) && (!has(dyn(self).outputSchema) || has(dyn(self).worker)
                || has(dyn(self).run)) && (!has(dyn(self).validate) || has(dyn(self).worker) || has(dyn(self).run)) && (!has(dyn(self).idempotencyKey)
                || has(dyn(self).worker) || has(dyn(self).run)) && (!has(dyn(self).timeout) || has(dyn(self).worker) || has(dyn(self).run)
                || has(dyn(self).supervise) || has(dyn(self).wait)) && (!has(dyn(self).escalate) || has(dyn(self).worker)
                || has(dyn(self).run) || has(dyn(self).supervise)) && (!has(dyn(self).idempotencyTTL) || has(dyn(self).idempotencyKey))
                && (!(has(dyn(self).approval) && (has(dyn(self).supervise) || has(dyn(self).template) || has(dyn(self).wait))))'
            - messageExpression: '!(has(dyn(self).worker) == has(dyn(oldSelf).worker) && (!has(dyn(self).worker) || dyn(self).worker
                == dyn(oldSelf).worker)) ? "worker cannot be changed: only suspend and cancel can; create a new Task" : !(has(dyn(self).run)
                == has(dyn(oldSelf).run) && (!has(dyn(self).run) || dyn(self).run == dyn(oldSelf).run)) ? "run cannot be changed:
                only suspend and cancel can; create a new Task" : !(has(dyn(self).timeout) == has(dyn(oldSelf).timeout) &&
                (!has(dyn(self).timeout) || dyn(self).timeout == dyn(oldSelf).timeout)) ? "timeout cannot be changed: only
                suspend and cancel can; create a new Task" : !(has(dyn(self).retry) == has(dyn(oldSelf).retry) && (!has(dyn(self).retry)
                || dyn(self).retry == dyn(oldSelf).retry)) ? "retry cannot be changed: only suspend and cancel can; create
                a new Task" : !(has(dyn(self).startTimeout) == has(dyn(oldSelf).startTimeout) && (!has(dyn(self).startTimeout)
                || dyn(self).startTimeout == dyn(oldSelf).startTimeout)) ? "startTimeout cannot be changed: only suspend and
                cancel can; create a new Task" : !(has(dyn(self).fallback) == has(dyn(oldSelf).fallback) && (!has(dyn(self).fallback)
                || dyn(self).fallback == dyn(oldSelf).fallback)) ? "fallback cannot be changed: only suspend and cancel can;
                create a new Task" : !(has(dyn(self).outputSchema) == has(dyn(oldSelf).outputSchema) && (!has(dyn(self).outputSchema)
                || dyn(self).outputSchema == dyn(oldSelf).outputSchema)) ? "outputSchema cannot be changed: only suspend and
                cancel can; create a new Task" : !(has(dyn(self).validate) == has(dyn(oldSelf).validate) && (!has(dyn(self).validate)
                || dyn(self).validate == dyn(oldSelf).validate)) ? "validate cannot be changed: only suspend and cancel can;
                create a new Task" : !(has(dyn(self).approval) == has(dyn(oldSelf).approval) && (!has(dyn(self).approval)
                || dyn(self).approval == dyn(oldSelf).approval)) ? "approval cannot be changed: only suspend and cancel can;
                create a new Task" : !(has(dyn(self).escalate) == has(dyn(oldSelf).escalate) && (!has(dyn(self).escalate)
                || dyn(self).escalate == dyn(oldSelf).escalate)) ? "escalate cannot be changed: only suspend and cancel can;
                create a new Task" : !(has(dyn(self).idempotencyKey) == has(dyn(oldSelf).idempotencyKey) && (!has(dyn(self).idempotencyKey)
                || dyn(self).idempotencyKey == dyn(oldSelf).idempotencyKey)) ? "idempotencyKey cannot be changed: only suspend
                and cancel can; create a new Task" : !(has(dyn(self).idempotencyTTL) == has(dyn(oldSelf).idempotencyTTL) &&
                (!has(dyn(self).idempotencyTTL) || dyn(self).idempotencyTTL == dyn(oldSelf).idempotencyTTL)) ? "idempotencyTTL
                cannot be changed: only suspend and cancel can; create a new Task" : !(has(dyn(self).supervise) == has(dyn(oldSelf).supervise)
                && (!has(dyn(self).supervise) || dyn(self).supervise == dyn(oldSelf).supervise)) ? "supervise cannot be changed:
                only suspend and cancel can; create a new Task" : !(has(dyn(self).template) == has(dyn(oldSelf).template)
                && (!has(dyn(self).template) || dyn(self).template == dyn(oldSelf).template)) ? "template cannot be changed:
                only suspend and cancel can; create a new Task" : !(has(dyn(self).wait) == has(dyn(oldSelf).wait) && (!has(dyn(self).wait)
                || dyn(self).wait == dyn(oldSelf).wait)) ? "wait cannot be changed: only suspend and cancel can; create a
                new Task" : !(has(dyn(self).input) == has(dyn(oldSelf).input) && (!has(dyn(self).input) || dyn(self).input
                == dyn(oldSelf).input)) ? "input cannot be changed: only suspend and cancel can; create a new Task" : !(has(dyn(self).checkpoint)
                == has(dyn(oldSelf).checkpoint) && (!has(dyn(self).checkpoint) || dyn(self).checkpoint == dyn(oldSelf).checkpoint))
                ? "checkpoint cannot be changed: only suspend and cancel can; create a new Task" : !(has(dyn(self).scope)
                == has(dyn(oldSelf).scope) && (!has(dyn(self).scope) || dyn(self).scope == dyn(oldSelf).scope)) ? "scope cannot
                be changed: only suspend and cancel can; create a new Task" : '''''
              rule: (self == oldSelf && oldSelf == self) || (has(dyn(self).worker) == has(dyn(oldSelf).worker) && (!has(dyn(self).worker)
                || dyn(self).worker == dyn(oldSelf).worker)) && (has(dyn(self).run) == has(dyn(oldSelf).run) && (!has(dyn(self).run)
                || dyn(self).run == dyn(oldSelf).run)) && (has(dyn(self).timeout) == has(dyn(oldSelf).timeout) && (!has(dyn(self).timeout)
                || dyn(self).timeout == dyn(oldSelf).timeout)) && (has(dyn(self).retry) == has(dyn(oldSelf).retry) && (!has(dyn(self).retry)
                || dyn(self).retry == dyn(oldSelf).retry)) && (has(dyn(self).startTimeout) == has(dyn(oldSelf).startTimeout)
                && (!has(dyn(self).startTimeout) || dyn(self).startTimeout == dyn(oldSelf).startTimeout)) && (has(dyn(self).fallback)
                == has(dyn(oldSelf).fallback) && (!has(dyn(self).fallback) || dyn(self).fallback == dyn(oldSelf).fallback))
                && (has(dyn(self).outputSchema) == has(dyn(oldSelf).outputSchema) && (!has(dyn(self).outputSchema) || dyn(self).outputSchema
                == dyn(oldSelf).outputSchema)) && (has(dyn(self).validate) == has(dyn(oldSelf).validate) && (!has(dyn(self).validate)
                || dyn(self).validate == dyn(oldSelf).validate)) && (has(dyn(self).approval) == has(dyn(oldSelf).approval)
                && (!has(dyn(self).approval) || dyn(self).approval == dyn(oldSelf).approval)) && (has(dyn(self).escalate)
                == has(dyn(oldSelf).escalate) && (!has(dyn(self).escalate) || dyn(self).escalate == dyn(oldSelf).escalate))
                && (has(dyn(self).idempotencyKey) == has(dyn(oldSelf).idempotencyKey) && (!has(dyn(self).idempotencyKey) ||
                dyn(self).idempotencyKey == dyn(oldSelf).idempotencyKey)) && (has(dyn(self).idempotencyTTL) == has(dyn(oldSelf).idempotencyTTL)
                && (!has(dyn(self).idempotencyTTL) || dyn(self).idempotencyTTL == dyn(oldSelf).idempotencyTTL)) && (has(dyn(self).supervise)
                == has(dyn(oldSelf).supervise) && (!has(dyn(self).supervise) || dyn(self).supervise == dyn(oldSelf).supervise))
                && (has(dyn(self).template) == has(dyn(oldSelf).template) && (!has(dyn(self).template) || dyn(self).template
                == dyn(oldSelf).template)) && (has(dyn(self).wait) == has(dyn(oldSelf).wait) && (!has(dyn(self).wait) || dyn(self).wait
                == dyn(oldSelf).wait)) && (has(dyn(self).input) == has(dyn(oldSelf).input) && (!has(dyn(self).input) || dyn(self).input
                == dyn(oldSelf).input)) && (has(dyn(self).checkpoint) == has(dyn(oldSelf).checkpoint) && (!has(dyn(self).checkpoint)
                || dyn(self).checkpoint == dyn(oldSelf).checkpoint)) && (has(dyn(self).scope) == has(dyn(oldSelf).scope) &&
                (!has(dyn(self).scope) || dyn(self).scope == dyn(oldSelf).scope))
          status:
            description: The Task's progress and result.
            properties:
              reason:
                description: One word that says why the object failed, or what it is waiting for.
                type: string
              message:
                description: What happened, where, and what to change.
                type: string
              observedGeneration:
                description: The generation that this status is about; -1 until the operator has seen the object.
                type: integer
                default: -1
              conditions:
                description: The same state as standard conditions, for `kubectl wait` and GitOps tools.
                items:
                  properties:
                    type:
                      description: Ready (succeeded), Reconciling (under way), Stalled (failed or cancelled) or Finished (any
                        ending).
                      type: string
                    status:
                      description: Whether the condition holds.
                      enum:
                      - 'True'
                      - 'False'
                      type: string
                    reason:
                      description: The object's reason, or its phase if it has no reason.
                      type: string
                    message:
                      description: The object's message, if the condition is true.
                      type: string
                    lastTransitionTime:
                      description: When the condition's status last changed.
                      format: date-time
                      type: string
                    observedGeneration:
                      description: The generation that this condition is about.
                      type: integer
                  required:
                  - type
                  - status
                  - reason
                  - lastTransitionTime
                  - observedGeneration
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              phase:
                description: Pending, Running, Waiting (for a person), Suspended, Succeeded, Failed or Cancelled.
                enum:
                - Pending
                - Running
                - Waiting
                - Suspended
                - Succeeded
                - Failed
                - Cancelled
                - Skipped
                type: string
              output:
                description: The result; absent if it is null.
                x-kubernetes-preserve-unknown-fields: true
              usage:
                description: The attempts, tokens and cost spent so far.
                properties:
                  attempts:
                    description: Attempts started, failed and superseded ones included.
                    type: integer
                  tokens:
                    description: Tokens that workers reported.
                    type: integer
                  estimatedTokens:
                    description: How many of those tokens are an estimate, because a model's reply did not say. Their cost
                      is one too.
                    type: integer
                  unpricedAttempts:
                    description: Attempts under a cost budget that called a model with no price, and so added nothing to `cost`.
                    type: integer
                  cost:
                    description: Cost that workers reported, as a decimal number.
                    type: string
                type: object
              warning:
                description: Something that does not stop the run, but that its owner should put right.
                type: string
              startedAt:
                description: When the operator began to work on the object.
                format: date-time
                type: string
              finishedAt:
                description: When the run ended.
                format: date-time
                type: string
              restored:
                description: Present if the object was restored from a backup.
                properties:
                  originalUID:
                    description: The UID that the object first had. Identities, idempotency keys and `workflow.uid` still
                      use it.
                    type: string
                  backedUpAt:
                    description: When the backup was taken. It is removed once the time since then has been taken off the
                      time-outs.
                    format: date-time
                    type: string
                  resumes:
                    description: spec.resumes when the hold began. Raising it releases the Workflow.
                    type: integer
                  releasedAs:
                    description: The UID under which the object was allowed to go on. While this is not its present UID, it
                      is held.
                    type: string
                type: object
              stage:
                description: The Task's current stage. `phase` summarizes it.
                enum:
                - Claim
                - Resolve
                - ClaimWorkerKey
                - Install
                - Review
                - Admit
                - Run
                - Stopping
                - Backoff
                - Validate
                - Supervise
                - Delegate
                - Wait
                - DiscardSignals
                - Escalate
                - Drain
                - Done
                type: string
              since:
                description: When the Task's current wait began.
                format: date-time
                type: string
              retryAt:
                description: When the backoff ends.
                format: date-time
                type: string
              counters:
                description: What has been spent of `retry`, `fallback` and `maxRevisions`.
                properties:
                  fallbacks:
                    description: Fallbacks begun; 0 while the Task's own program is tried.
                    type: integer
                  retries:
                    description: Retries spent on the current program.
                    type: integer
                  replacements:
                    description: Disrupted pods replaced since the last new checkpoint.
                    type: integer
                  revisions:
                    description: Revisions spent.
                    type: integer
                type: object
              attempts:
                description: The last 10 attempts, oldest first.
                items:
                  properties:
                    number:
                      description: The attempt's number, counted from 1 across retries and fallbacks.
                      type: integer
                    worker:
                      description: The Worker that the attempt runs. It is absent for an inline program.
                      type: string
                    job:
                      description: The name of the attempt's Job and ServiceAccount. Read its log with `kubectl logs job/NAME`.
                      type: string
                    jobUID:
                      description: The Job's UID. Once this is recorded, the Job is never created again.
                      type: string
                    createdAt:
                      description: When the attempt was admitted.
                      format: date-time
                      type: string
                    startedAt:
                      description: When the container started, or when its standby pod was assigned.
                      format: date-time
                      type: string
                    standby:
                      description: True if the attempt was given a pod that had been started ahead.
                      type: boolean
                    stop:
                      description: Why and when the attempt was told to stop, if it was.
                      properties:
                        reason:
                          description: The reason that the attempt will end with.
                          type: string
                        message:
                          description: Why the attempt is being stopped.
                          type: string
                        at:
                          description: When the attempt was told to stop. A result from before this time still counts.
                          format: date-time
                          type: string
                        mayHaveStarted:
                          description: False if the container was known not to have started by that time.
                          type: boolean
                        goneAt:
                          description: When the pod was found to be gone, if its container was never seen to end.
                          format: date-time
                          type: string
                      required:
                      - reason
                      - message
                      - at
                      - mayHaveStarted
                      type: object
                    finishedAt:
                      description: When the attempt ended.
                      format: date-time
                      type: string
                    exitCode:
                      description: The container's exit code.
                      type: integer
                    reason:
                      description: Succeeded, or the reason why the attempt did not succeed.
                      type: string
                    message:
                      description: What went wrong.
                      type: string
                    remaining:
                      description: What was left of the budgets that apply, after this attempt was counted.
                      x-kubernetes-preserve-unknown-fields: true
                    fileService:
                      description: The address of the file service, if the attempt's pod may use it.
                      type: string
                    checkpointFiles:
                      description: While the attempt runs, the digests of the files in the checkpoint that it started from.
                      items:
                        type: string
                      type: array
                    transcript:
                      description: The file that holds the attempt's requests to a model, and the replies.
                      x-kubernetes-preserve-unknown-fields: true
                    warning:
                      description: What was invalid in the attempt's report, and was therefore ignored.
                      type: string
                    usage:
                      description: What the attempt has reported spending.
                      properties:
                        attempts:
                          description: Attempts started, failed and superseded ones included.
                          type: integer
                        tokens:
                          description: Tokens that workers reported.
                          type: integer
                        estimatedTokens:
                          description: How many of those tokens are an estimate, because a model's reply did not say. Their
                            cost is one too.
                          type: integer
                        unpricedAttempts:
                          description: Attempts under a cost budget that called a model with no price, and so added nothing
                            to `cost`.
                          type: integer
                        cost:
                          description: Cost that workers reported, as a decimal number.
                          type: string
                      type: object
                  required:
                  - number
                  - job
                  - createdAt
                  type: object
                type: array
              uncertain:
                description: True if an attempt that did not succeed may still have had its effect.
                type: boolean
              checkpoint:
                description: The last checkpoint that a worker saved.
                x-kubernetes-preserve-unknown-fields: true
              progress:
                description: The progress that a worker last reported.
                properties:
                  done:
                    description: Units of work done.
                    format: int64
                    minimum: 0
                    type: integer
                  total:
                    description: Units of work in all, if known.
                    format: int64
                    minimum: 0
                    type: integer
                type: object
              workers:
                description: The Workers as the Task found them. Editing a Worker does not change a Task that has started.
                items:
                  properties:
                    name:
                      description: The Worker's name.
                      type: string
                    spec:
                      description: The Worker's spec when the Task first read it.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - name
                  - spec
                  type: object
                type: array
              environment:
                description: For `run.requirements`, the packages that were installed and their versions.
                properties:
                  builder:
                    description: The Task that installs the requirements, for all the steps in the namespace that have the
                      same ones.
                    type: string
                  index:
                    description: The package index that they come from.
                    type: string
                  installed:
                    description: What was installed. It is absent while the Task waits.
                    properties:
                      digest:
                        description: The SHA-256 under which the file service holds the environment.
                        pattern: ^sha256:[0-9a-f]{64}$
                        type: string
                      python:
                        description: The version of Python that the packages are for, like 3.11.
                        type: string
                      architecture:
                        description: The architecture that the packages are for, like amd64. The Task's pods run only on such
                          nodes.
                        pattern: ^[a-z0-9]+$
                        type: string
                      packages:
                        description: Every installed package with its version, like pandas==2.3.3.
                        items:
                          type: string
                        type: array
                    required:
                    - digest
                    - python
                    - architecture
                    - packages
                    type: object
                  builderUID:
                    description: The UID of the builder whose result this is. Without `installed`, a builder whose result
                      is of no use.
                    type: string
                  wasLost:
                    description: True once an attempt has found the stored environment missing.
                    type: boolean
                required:
                - builder
                - index
                type: object
              review:
                description: The approval request that the Task is waiting on.
                properties:
                  id:
                    description: The ID that an Approval gives as `request`. It is bound to this Task, what is shown here,
                      and this occasion.
                    type: string
                  about:
                    description: 'What is being decided: Input (may it run?), Output (may this be used?) or Failure (should
                      it try again?).'
                    type: string
                  message:
                    description: The message for the reviewers.
                    type: string
                  worker:
                    description: The Worker that the request is about.
                    type: string
                  input:
                    description: The worker's input.
                    x-kubernetes-preserve-unknown-fields: true
                  output:
                    description: The output to be judged. Before a revision, this is the previous output.
                    x-kubernetes-preserve-unknown-fields: true
                  feedback:
                    description: Before a revision, the feedback that the worker will receive.
                    items:
                      type: string
                    type: array
                  users:
                    description: The users who may decide.
                    items:
                      type: string
                    type: array
                  groups:
                    description: The groups whose members may decide.
                    items:
                      type: string
                    type: array
                  excludeUsers:
                    description: The users who may not decide.
                    items:
                      type: string
                    type: array
                  quorum:
                    description: How many different people must approve.
                    type: integer
                  approvedBy:
                    description: The users who have approved the request as it stands, so far.
                    items:
                      type: string
                    type: array
                  editable:
                    description: The fields of the input that a reviewer may correct.
                    items:
                      type: string
                    type: array
                  proposals:
                    description: The corrections that have been approved so far. A quorum must agree on one, or on none.
                    items:
                      properties:
                        values:
                          description: The new value of each field that was changed.
                          additionalProperties:
                            nullable: true
                            x-kubernetes-preserve-unknown-fields: true
                          type: object
                          x-kubernetes-map-type: atomic
                        by:
                          description: The users who have approved these values.
                          items:
                            type: string
                          type: array
                      required:
                      - values
                      - by
                      type: object
                    type: array
                  ignored:
                    description: The Approvals that did not count, each with the reason.
                    items:
                      type: string
                    type: array
                  notify:
                    description: The Worker that receives this request, in order to notify the reviewers.
                    type: string
                  expiresAt:
                    description: When the request expires.
                    format: date-time
                    type: string
                required:
                - id
                - about
                - quorum
                - expiresAt
                type: object
              requests:
                description: How many approval requests the Task has made.
                type: integer
              approved:
                description: Digests of what reviewers have allowed the Task to run. A retry needs no new approval.
                items:
                  type: string
                type: array
              correction:
                description: What reviewers have changed in the input. `spec.input` keeps what was asked for.
                properties:
                  values:
                    description: The new value of each field that was changed.
                    additionalProperties:
                      nullable: true
                      x-kubernetes-preserve-unknown-fields: true
                    type: object
                    x-kubernetes-map-type: atomic
                  by:
                    description: The users who have approved these values.
                    items:
                      type: string
                    type: array
                required:
                - values
                - by
                type: object
              candidate:
                description: An output that has yet to pass validation. No other step sees it.
                properties:
                  output:
                    description: The output that is being validated.
                    x-kubernetes-preserve-unknown-fields: true
                  allowedBy:
                    description: The validation gates that the output has passed.
                    items:
                      type: string
                    type: array
                type: object
              outputs:
                description: How many outputs the Task has produced for validation.
                type: integer
              revision:
                description: The current revision, once a Revise has sent an output back.
                properties:
                  number:
                    description: The revision's number, counted from 1. The first output is revision 0.
                    type: integer
                  feedback:
                    description: The reasons for the revision, which the worker receives.
                    items:
                      type: string
                    type: array
                  previousOutput:
                    description: The output that the feedback is about.
                    x-kubernetes-preserve-unknown-fields: true
                required:
                - number
                - feedback
                type: object
              failure:
                description: The failure that is being escalated, or that a wait will end with.
                properties:
                  reason:
                    description: The reason that the Task would have failed with.
                    type: string
                  message:
                    description: What happened.
                    type: string
                required:
                - reason
                - message
                type: object
              key:
                description: The idempotency key that the Task has claimed.
                properties:
                  record:
                    description: The name of the key's IdempotencyRecord.
                    type: string
                  undone:
                    description: The record's count of compensations when the Task claimed the key.
                    type: integer
                required:
                - record
                type: object
              workerKey:
                description: The key that the Task has claimed for its Worker's own `idempotencyKey`.
                properties:
                  record:
                    description: The name of the key's IdempotencyRecord.
                    type: string
                  key:
                    description: What the Worker's `idempotencyKey` gives for the Task's input.
                    type: string
                required:
                - record
                - key
                type: object
              supervision:
                description: For a supervisor, the state of its rounds.
                properties:
                  round:
                    description: The current round.
                    type: integer
                  lastRound:
                    description: 'The last round that may run: maxRounds, or more if a person has allowed it.'
                    type: integer
                  refused:
                    description: The calls of this round whose refusal or reuse has been recorded.
                    items:
                      type: integer
                    type: array
                  remarks:
                    description: Escalations that were approved.
                    items:
                      properties:
                        round:
                          description: The round after which a person was asked.
                          type: integer
                        escalation:
                          description: Why a person was asked.
                          type: string
                        comment:
                          description: The person's comment.
                          type: string
                      required:
                      - round
                      - escalation
                      type: object
                    type: array
                  notesRound:
                    description: The last finished round whose plan had notes, or 0 if none had.
                    type: integer
                  inDoubt:
                    description: The numbers of the subtasks for which the supervisor has stopped, because their outcome is
                      unknown or lost.
                    items:
                      type: integer
                    type: array
                  settled:
                    description: The numbers of such subtasks after which a person has let the supervisor go on.
                    items:
                      type: integer
                    type: array
                required:
                - lastRound
                type: object
              wait:
                description: For a wait, when it ends, or the signals that it has seen.
                properties:
                  until:
                    description: With `for` or `until`, when the wait ends.
                    format: date-time
                    type: string
                  signal:
                    description: The name of the Signal that ended the wait.
                    type: string
                  ignored:
                    description: The last 5 Signals that did not fit, each with the reason.
                    items:
                      type: string
                    type: array
                type: object
              workflow:
                description: For a template step, its child Workflow.
                type: string
              undoable:
                description: True if the child Workflow ended with steps that compensating this Task would have to undo.
                type: boolean
              helpers:
                description: 'The Task''s record of its subtasks: validators, notifiers, planners and calls.'
                properties:
                  created:
                    description: The numbers of the validators, planners and calls that have been seen to exist, like 0-7,9.
                    type: string
                  notified:
                    description: The number of the last request whose notifier has been seen to exist.
                    type: integer
                  usage:
                    description: The subtasks' share of the Task's `usage`.
                    properties:
                      attempts:
                        description: Attempts started, failed and superseded ones included.
                        type: integer
                      tokens:
                        description: Tokens that workers reported.
                        type: integer
                      estimatedTokens:
                        description: How many of those tokens are an estimate, because a model's reply did not say. Their
                          cost is one too.
                        type: integer
                      unpricedAttempts:
                        description: Attempts under a cost budget that called a model with no price, and so added nothing
                          to `cost`.
                        type: integer
                      cost:
                        description: Cost that workers reported, as a decimal number.
                        type: string
                    type: object
                type: object
              decisions:
                description: The last 50 verdicts, approvals, fallbacks, escalations, refused calls and budget stops, oldest
                  first.
                items:
                  properties:
                    number:
                      description: The decision's number, counted from 1.
                      type: integer
                    kind:
                      description: Verdict, Approval, Correction, Fallback, Escalation, RefusedCall, BudgetStop or Reuse.
                      type: string
                    outcome:
                      description: What was decided, in one word.
                      type: string
                    by:
                      description: The person, validator or rule that decided.
                      type: string
                    about:
                      description: The request, Worker, round or limit concerned.
                      type: string
                    reasons:
                      description: The reasons or comment given. These may quote data, so they are not logged.
                      items:
                        type: string
                      type: array
                    at:
                      description: When the decision was made.
                      format: date-time
                      type: string
                  required:
                  - number
                  - kind
                  - outcome
                  - at
                  type: object
                type: array
            type: object
            x-kubernetes-map-type: atomic
            default: {}
        required:
        - spec
        type: object
