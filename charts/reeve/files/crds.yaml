# Generated from manifests/, the models and hack/chart by `make generate`. Do not edit.
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    name: workflows.reeve.dev
  spec:
    group: reeve.dev
    scope: Namespaced
    names:
      kind: Workflow
      plural: workflows
      singular: workflow
      shortNames:
      - rwf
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
      - name: Progress
        type: string
        jsonPath: .status.progress
      - name: Reason
        type: string
        jsonPath: .status.reason
      - name: Age
        type: date
        jsonPath: .metadata.creationTimestamp
      - name: Attempts
        type: integer
        jsonPath: .status.usage.attempts
        priority: 1
      - name: Message
        type: string
        jsonPath: .status.message
        priority: 1
      schema:
        openAPIV3Schema:
          description: A graph of steps, and its state. Apply a changed manifest and only what the change touches runs again.
          properties:
            spec:
              description: The steps and their input.
              properties:
                steps:
                  description: 'The steps, in any order: each runs once those that it depends on have ended.'
                  items:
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
                            description: The container image. With `python`, `llm`, `http` or `mcp` it replaces the shipped
                              one, and must have the worker SDK.
                            maxLength: 512
                            pattern: ^\S+$
                            type: string
                          command:
                            description: 'Replaces the image''s entrypoint. With `script`, the program that runs it: by default
                              the one on its #! line, or else sh. Never evaluated.'
                            items:
                              type: string
                            maxItems: 256
                            minItems: 1
                            type: array
                          args:
                            description: The program's arguments. An item may be exactly one expression, in which `input`
                              is the Task's input.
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
                            description: One model call. The answer follows the output schema; without a schema, the output
                              is {text}.
                            properties:
                              api:
                                description: OpenAI (default; also vLLM, llama.cpp and Ollama) or Anthropic. The key is read
                                  from LLM_API_KEY.
                                enum:
                                - OpenAI
                                - Anthropic
                                type: string
                              baseURL:
                                description: 'Where the server is, as the provider''s own SDK takes it. It may end in a query,
                                  like Azure''s ?api-version=. Default: the provider''s. Never evaluated.'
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
                                description: 'The question. May hold expressions, and one that gives an image or PDF file,
                                  or a list of them, attaches it. Default: the input, as JSON unless it is a string; with
                                  `toolCalls`, the objective.'
                                type: string
                              toolCalls:
                                description: 'For a supervisor''s planner: offer the Workers through the provider''s own tool
                                  calling, in one conversation.'
                                type: boolean
                              record:
                                description: Whether to store the exact request and reply, where the namespace has the file
                                  service. Default true.
                                type: boolean
                              maxTokens:
                                description: The longest answer; one that is cut off fails the attempt. Default 4096.
                                minimum: 1
                                type: integer
                              responseFormat:
                                description: 'What the server is asked to enforce when there is an output schema: JSONSchema
                                  (default), JSONObject for any JSON, or Text for nothing. The schema is always in the prompt
                                  too, and the answer is always checked against it.'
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
                                    description: 'What a million tokens of prompt cost when the provider reads them from its
                                      cache. Default: `input`.'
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
                                description: The URL. Its path and query may hold expressions, whose values are percent-encoded.
                                  Its host may not.
                                maxLength: 8192
                                type: string
                              query:
                                description: Parameters, which may hold expressions. A list repeats its parameter, and null
                                  leaves it out.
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
                                description: The request body, which may hold expressions. Sent as JSON, unless Content-Type
                                  says form or text. If it is one expression that gives a file from the input, the file's
                                  content is sent.
                                x-kubernetes-preserve-unknown-fields: true
                              saveAs:
                                description: Stores the response's body as a file with this name. The output's `body` is then
                                  that file.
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
                            description: One call to a tool of an MCP server. The output is the tool's structured result,
                              or else {text}.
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
                                description: A stdio server to start in the same container, from `requirements` or `image`.
                                  Never evaluated.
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
                            description: 'How to read $REEVE_OUTPUT: as JSON (default), or as Text less one final newline.
                              `python` always gives JSON.'
                            enum:
                            - JSON
                            - Text
                            type: string
                          outputFiles:
                            description: 'Files that the program writes, each at the path in $OUTPUT_<NAME>, and that become
                              these keys of the output: a File, a Directory, or a List with one value for each entry of a
                              directory, sorted by name.'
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
                                  description: Disk space to reserve on the node, as a request for ephemeral-storage. It is
                                    not a limit.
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
                            description: The size of /dev/shm. What is written there counts as memory, so this is added to
                              the default memory limit.
                            maxLength: 12
                            minLength: 1
                            type: string
                            x-kubernetes-validations:
                            - message: write a size like 512Mi or 2Gi
                              rule: self.matches(r'^[1-9][0-9]{0,5}(\.[0-9]{1,3})?([KMGT]i|[kMGT])$')
                          reports:
                            description: 'Gives each attempt a TaskReport for checkpoints, progress, usage and outputs up
                              to 200 KiB. Default: true for `python`, `llm`, `http` and `mcp`, else false.'
                            type: boolean
                        type: object
                        x-kubernetes-validations:
                        - messageExpression: '!(has(dyn(self).image) || has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http)
                            || has(dyn(self).mcp)) ? "set image, python, llm, http or mcp" : !((has(dyn(self).python) ? 1
                            : 0) + (has(dyn(self).llm) ? 1 : 0) + (has(dyn(self).http) ? 1 : 0) + (has(dyn(self).mcp) ? 1
                            : 0) <= 1) ? "set only one of python, llm, http and mcp" : !(!(has(dyn(self).command) && (has(dyn(self).python)
                            || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) ? "command does not apply
                            with python, llm, http or mcp; remove one" : !(!(has(dyn(self).args) && (has(dyn(self).python)
                            || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) ? "args does not apply with
                            python, llm, http or mcp; remove one" : !(!(has(dyn(self).script) && (has(dyn(self).python) ||
                            has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) ? "script does not apply with
                            python, llm, http or mcp; remove one" : !(!(has(dyn(self).outputFormat) && (has(dyn(self).llm)
                            || has(dyn(self).http) || has(dyn(self).mcp)))) ? "outputFormat does not apply with llm, http
                            or mcp; remove one" : !(!(has(dyn(self).outputFiles) && (has(dyn(self).python) || has(dyn(self).llm)
                            || has(dyn(self).http) || has(dyn(self).mcp)))) ? "outputFiles does not apply with python, llm,
                            http or mcp; remove one" : !(!has(dyn(self).requirements) || has(dyn(self).python) || has(dyn(self).mcp))
                            ? "requirements applies only with python or mcp" : !(!(has(dyn(self).requirements) && (has(dyn(self).image))))
                            ? "requirements does not apply with image; remove one" : '''''
                          optionalOldSelf: true
                          rule: '(oldSelf.hasValue() && self == oldSelf.value()) || (has(dyn(self).image) || has(dyn(self).python)
                            || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)) && ((has(dyn(self).python)
                            ? 1 : 0) + (has(dyn(self).llm) ? 1 : 0) + (has(dyn(self).http) ? 1 : 0) + (has(dyn(self).mcp)
                            ? 1 : 0) <= 1) && (!(has(dyn(self).command) && (has(dyn(self).python) || has(dyn(self).llm) ||
                            has(dyn(self).http) || has(dyn(self).mcp)))) && (!(has(dyn(self).args) && (has(dyn(self).python)
                            || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) && (!(has(dyn(self).script)
                            && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp))))
                            && (!(has(dyn(self).outputFormat) && (has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp))))
                            && (!(has(dyn(self).outputFiles) && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http)
                            || has(dyn(self).mcp)))) && (!has(dyn(self).requirements) || has(dyn(self).python) || has(dyn(self).mcp))
                            && (!(has(dyn(self).requirements) && (has(dyn(self).image))))'
                      timeout:
                        description: The time limit for one attempt, from its container's start. Default 1h, but none for
                          a `wait`.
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
                        description: How long to wait for a missing Worker, a refused create or a pod that cannot start. Default
                          10m.
                        maxLength: 42
                        minLength: 1
                        type: string
                        x-kubernetes-validations:
                        - message: write a duration like 90s, 1h30m or 7d
                          rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                      fallback:
                        description: Workers to try in order when the previous one has failed for good. Each gets the full
                          `retry`.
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
                        description: Checks on the output, by rules, a validator and people. No other step sees the output
                          until all allow it.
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
                            description: 'A Worker to ask second. It gets {input, output}, and returns {verdict: Allow | Block
                              | Revise, reasons}.'
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          approval:
                            description: The people who must approve the output. They are asked last.
                            properties:
                              users:
                                description: The users who may decide, by their Kubernetes user names, or as sso:NAME for
                                  the web server's.
                                items:
                                  maxLength: 512
                                  minLength: 1
                                  type: string
                                maxItems: 64
                                minItems: 1
                                type: array
                              groups:
                                description: Groups whose members may decide. A ServiceAccount counts only if it is named
                                  in `users`.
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
                                description: How long to wait for a decision before failing with ApprovalExpired. Default
                                  7d.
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
                            description: How many times Revise may run the worker again, with the reasons and its last output.
                              Default 0.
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
                        description: People who must approve the worker's exact input first. A step with only `approval` just
                          waits for them.
                        properties:
                          users:
                            description: The users who may decide, by their Kubernetes user names, or as sso:NAME for the
                              web server's.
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
                            description: The users who may decide, by their Kubernetes user names, or as sso:NAME for the
                              web server's.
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
                        description: Within the namespace, a Worker runs once for each key. Other Tasks with that key reuse
                          the result.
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
                            description: The most times that the planner is asked, until a resume or an edit. The last round's
                              calls do not run.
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
                                description: The maximum number of attempts, including failed and superseded ones. It is never
                                  exceeded.
                                minimum: 0
                                type: integer
                              tokens:
                                description: The maximum number of tokens, as workers report them. Attempts that are running
                                  can overshoot it.
                                minimum: 0
                                type: integer
                              cost:
                                description: The maximum cost that workers report, as a decimal number in quotes. Running
                                  attempts can overshoot it.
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
                            description: Further attempts for the planner and for each call. An atMostOnce Worker that may
                              have started gets none.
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
                        description: A WorkflowTemplate to run as a child Workflow, whose output is the result. Not for a
                          standalone Task.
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
                          rule: '(has(dyn(self).for) ? 1 : 0) + (has(dyn(self).until) ? 1 : 0) + (has(dyn(self).signal) ?
                            1 : 0) == 1'
                      name:
                        description: A DNS label. Expressions reach step fetch-docs as steps.fetch_docs or steps['fetch-docs'].
                        maxLength: 63
                        minLength: 1
                        type: string
                        x-kubernetes-validations:
                        - message: use at most 63 lower-case letters, digits and inner hyphens
                          rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')
                      input:
                        description: What the worker is handed; default {}. Any string in it may hold <% CEL %> expressions.
                        x-kubernetes-preserve-unknown-fields: true
                      needs:
                        description: Steps to run after, beyond those that expressions name. When one of them changes, this
                          step runs again.
                        items:
                          maxLength: 63
                          type: string
                        maxItems: 500
                        type: array
                      when:
                        description: A boolean, or an expression that gives one. If false the step is skipped. Tested after
                          `join`.
                        x-kubernetes-preserve-unknown-fields: true
                      join:
                        description: 'How many of the steps that it needs or reads the output of must succeed: All (default),
                          Any (one) or Always (none; the default for `aggregate` and in `finally`). Otherwise it is skipped.'
                        enum:
                        - All
                        - Any
                        - Always
                        type: string
                      optional:
                        description: If true, a failure other than a spent budget does not fail the workflow. A failed `forEach`
                          item gives null.
                        type: boolean
                      forEach:
                        description: A list, or an expression that gives one. Each item is its own Task; `input` sees `item`
                          and `index`.
                        x-kubernetes-preserve-unknown-fields: true
                      batchSize:
                        description: Makes `item` a list of up to this many `forEach` items. Each batch must return a list
                          of the same length.
                        minimum: 1
                        type: integer
                      parallelism:
                        description: The most `forEach` items, or batches, that run at once.
                        maximum: 10000
                        minimum: 1
                        type: integer
                      repeat:
                        description: Runs the program or template again and again, until a condition holds. Expressions see
                          `iteration`.
                        properties:
                          until:
                            description: An expression that ends the loop when it is true. `output` and `iteration` are those
                              of the turn that ended.
                            x-kubernetes-preserve-unknown-fields: true
                          input:
                            description: Laid over the step's input in each turn but the first. `output` is that of the turn
                              before.
                            x-kubernetes-preserve-unknown-fields: true
                          every:
                            description: The pause between the end of one turn and the start of the next. Default none.
                            maxLength: 42
                            minLength: 1
                            type: string
                            x-kubernetes-validations:
                            - message: write a duration like 90s, 1h30m or 7d
                              rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                          limit:
                            description: The most turns. If `until` is still false after the last, the step fails as RepeatLimitReached.
                            maximum: 10000
                            minimum: 1
                            type: integer
                        required:
                        - until
                        - limit
                        type: object
                      compensate:
                        description: Undoes the step, or each item, when the workflow fails or is cancelled.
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
                                description: The container image. With `python`, `llm`, `http` or `mcp` it replaces the shipped
                                  one, and must have the worker SDK.
                                maxLength: 512
                                pattern: ^\S+$
                                type: string
                              command:
                                description: 'Replaces the image''s entrypoint. With `script`, the program that runs it: by
                                  default the one on its #! line, or else sh. Never evaluated.'
                                items:
                                  type: string
                                maxItems: 256
                                minItems: 1
                                type: array
                              args:
                                description: The program's arguments. An item may be exactly one expression, in which `input`
                                  is the Task's input.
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
                                description: Packages for `python` to import, like pandas==2.3.*, or that have the server
                                  of `mcp.command`. They are installed once, as wheels from the namespace's package index.
                                  Not with `image`.
                                items:
                                  maxLength: 200
                                  pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*(\[[A-Za-z0-9._, -]+\])?( *(===?|~=|!=|<=?|>=?) *[A-Za-z0-9.*+!]+(
                                    *, *(===?|~=|!=|<=?|>=?) *[A-Za-z0-9.*+!]+)*)?$
                                  type: string
                                maxItems: 128
                                minItems: 1
                                type: array
                              llm:
                                description: One model call. The answer follows the output schema; without a schema, the output
                                  is {text}.
                                properties:
                                  api:
                                    description: OpenAI (default; also vLLM, llama.cpp and Ollama) or Anthropic. The key is
                                      read from LLM_API_KEY.
                                    enum:
                                    - OpenAI
                                    - Anthropic
                                    type: string
                                  baseURL:
                                    description: 'Where the server is, as the provider''s own SDK takes it. It may end in
                                      a query, like Azure''s ?api-version=. Default: the provider''s. Never evaluated.'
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
                                    description: 'The question. May hold expressions, and one that gives an image or PDF file,
                                      or a list of them, attaches it. Default: the input, as JSON unless it is a string; with
                                      `toolCalls`, the objective.'
                                    type: string
                                  toolCalls:
                                    description: 'For a supervisor''s planner: offer the Workers through the provider''s own
                                      tool calling, in one conversation.'
                                    type: boolean
                                  record:
                                    description: Whether to store the exact request and reply, where the namespace has the
                                      file service. Default true.
                                    type: boolean
                                  maxTokens:
                                    description: The longest answer; one that is cut off fails the attempt. Default 4096.
                                    minimum: 1
                                    type: integer
                                  responseFormat:
                                    description: 'What the server is asked to enforce when there is an output schema: JSONSchema
                                      (default), JSONObject for any JSON, or Text for nothing. The schema is always in the
                                      prompt too, and the answer is always checked against it.'
                                    enum:
                                    - JSONSchema
                                    - JSONObject
                                    - Text
                                    type: string
                                  temperature:
                                    description: The sampling temperature. It is sent only if set, since some models refuse
                                      it.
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
                                        description: 'What a million tokens of prompt cost when the provider reads them from
                                          its cache. Default: `input`.'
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
                                    description: The URL. Its path and query may hold expressions, whose values are percent-encoded.
                                      Its host may not.
                                    maxLength: 8192
                                    type: string
                                  query:
                                    description: Parameters, which may hold expressions. A list repeats its parameter, and
                                      null leaves it out.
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
                                          description: 'The variable that holds its value: the `env` of one of the Worker''s
                                            access.secrets.'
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
                                    description: The request body, which may hold expressions. Sent as JSON, unless Content-Type
                                      says form or text. If it is one expression that gives a file from the input, the file's
                                      content is sent.
                                    x-kubernetes-preserve-unknown-fields: true
                                  saveAs:
                                    description: Stores the response's body as a file with this name. The output's `body`
                                      is then that file.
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
                                description: One call to a tool of an MCP server. The output is the tool's structured result,
                                  or else {text}.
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
                                    description: A stdio server to start in the same container, from `requirements` or `image`.
                                      Never evaluated.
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
                                    description: 'The tool''s arguments, which may hold expressions and must give an object.
                                      Default: the Task''s input.'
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
                                          description: 'The variable that holds its value: the `env` of one of the Worker''s
                                            access.secrets.'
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
                                    description: The time limit for starting or reaching the server, and the call. Default
                                      5m.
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
                                    description: 'As on a container. Default: 512Mi of memory, or the request if there is
                                      one.'
                                    additionalProperties:
                                      pattern: ^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+))([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                                      x-kubernetes-int-or-string: true
                                    maxProperties: 16
                                    type: object
                                type: object
                                x-kubernetes-validations:
                                - message: 'remove limits.ephemeral-storage: a worker evicted for it can look like one that
                                    succeeded'
                                  rule: '!has(self.limits) || !(''ephemeral-storage'' in self.limits)'
                              outputFormat:
                                description: 'How to read $REEVE_OUTPUT: as JSON (default), or as Text less one final newline.
                                  `python` always gives JSON.'
                                enum:
                                - JSON
                                - Text
                                type: string
                              outputFiles:
                                description: 'Files that the program writes, each at the path in $OUTPUT_<NAME>, and that
                                  become these keys of the output: a File, a Directory, or a List with one value for each
                                  entry of a directory, sorted by name.'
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
                                      description: Where the folder is mounted. With /tmp, that folder is on disk and not
                                        in memory.
                                      maxLength: 1024
                                      pattern: ^/[^:]*$
                                      type: string
                                    size:
                                      description: Disk space to reserve on the node, as a request for ephemeral-storage.
                                        It is not a limit.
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
                                description: The size of /dev/shm. What is written there counts as memory, so this is added
                                  to the default memory limit.
                                maxLength: 12
                                minLength: 1
                                type: string
                                x-kubernetes-validations:
                                - message: write a size like 512Mi or 2Gi
                                  rule: self.matches(r'^[1-9][0-9]{0,5}(\.[0-9]{1,3})?([KMGT]i|[kMGT])$')
                              reports:
                                description: 'Gives each attempt a TaskReport for checkpoints, progress, usage and outputs
                                  up to 200 KiB. Default: true for `python`, `llm`, `http` and `mcp`, else false.'
                                type: boolean
                            type: object
                            x-kubernetes-validations:
                            - messageExpression: '!(has(dyn(self).image) || has(dyn(self).python) || has(dyn(self).llm) ||
                                has(dyn(self).http) || has(dyn(self).mcp)) ? "set image, python, llm, http or mcp" : !((has(dyn(self).python)
                                ? 1 : 0) + (has(dyn(self).llm) ? 1 : 0) + (has(dyn(self).http) ? 1 : 0) + (has(dyn(self).mcp)
                                ? 1 : 0) <= 1) ? "set only one of python, llm, http and mcp" : !(!(has(dyn(self).command)
                                && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp))))
                                ? "command does not apply with python, llm, http or mcp; remove one" : !(!(has(dyn(self).args)
                                && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp))))
                                ? "args does not apply with python, llm, http or mcp; remove one" : !(!(has(dyn(self).script)
                                && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp))))
                                ? "script does not apply with python, llm, http or mcp; remove one" : !(!(has(dyn(self).outputFormat)
                                && (has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) ? "outputFormat does
                                not apply with llm, http or mcp; remove one" : !(!(has(dyn(self).outputFiles) && (has(dyn(self).python)
                                || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) ? "outputFiles does
                                not apply with python, llm, http or mcp; remove one" : !(!has(dyn(self).requirements) || has(dyn(self).python)
                                || has(dyn(self).mcp)) ? "requirements applies only with python or mcp" : !(!(has(dyn(self).requirements)
                                && (has(dyn(self).image)))) ? "requirements does not apply with image; remove one" : '''''
                              optionalOldSelf: true
                              rule: '(oldSelf.hasValue() && self == oldSelf.value()) || (has(dyn(self).image) || has(dyn(self).python)
                                || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)) && ((has(dyn(self).python)
                                ? 1 : 0) + (has(dyn(self).llm) ? 1 : 0) + (has(dyn(self).http) ? 1 : 0) + (has(dyn(self).mcp)
                                ? 1 : 0) <= 1) && (!(has(dyn(self).command) && (has(dyn(self).python) || has(dyn(self).llm)
                                || has(dyn(self).http) || has(dyn(self).mcp)))) && (!(has(dyn(self).args) && (has(dyn(self).python)
                                || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) && (!(has(dyn(self).script)
                                && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp))))
                                && (!(has(dyn(self).outputFormat) && (has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp))))
                                && (!(has(dyn(self).outputFiles) && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http)
                                || has(dyn(self).mcp)))) && (!has(dyn(self).requirements) || has(dyn(self).python) || has(dyn(self).mcp))
                                && (!(has(dyn(self).requirements) && (has(dyn(self).image))))'
                          timeout:
                            description: The time limit for one attempt, from its container's start. Default 1h, but none
                              for a `wait`.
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
                          input:
                            description: The compensation's input. In expressions, `output` is the step's output, or null
                              if that is not known.
                            x-kubernetes-preserve-unknown-fields: true
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of worker and run
                          rule: '(has(dyn(self).worker) ? 1 : 0) + (has(dyn(self).run) ? 1 : 0) == 1'
                      route:
                        description: Chooses a label by rules, with no pod. Gives {label}.
                        properties:
                          rules:
                            description: The rules, in order. The first whose `when` is true is chosen.
                            items:
                              properties:
                                label:
                                  description: The step's output, as {label}, if this rule is chosen.
                                  maxLength: 63
                                  minLength: 1
                                  type: string
                                when:
                                  description: An expression that gives true or false.
                                  x-kubernetes-preserve-unknown-fields: true
                              required:
                              - label
                              - when
                              type: object
                            maxItems: 64
                            type: array
                          default:
                            description: The label if no rule is chosen.
                            type: string
                            minLength: 1
                            maxLength: 63
                        required:
                        - rules
                        - default
                        type: object
                      aggregate:
                        description: Merges other steps' outputs, with no pod. Gives {result, missing, conflicts}.
                        properties:
                          from:
                            description: The steps to merge, in this order. A forEach step counts item by item; skipped steps
                              are left out.
                            items:
                              maxLength: 63
                              type: string
                            maxItems: 500
                            minItems: 1
                            type: array
                          mode:
                            description: Strict (default) fails if a source did. BestEffort, whose sources must be optional,
                              lists it in `missing`.
                            enum:
                            - Strict
                            - BestEffort
                            type: string
                          minSuccess:
                            description: For BestEffort, the fewest sources that must succeed. Default 1.
                            minimum: 0
                            type: integer
                          merge:
                            description: List (default), Concat (of lists or strings), Object (a deep merge) or Vote (the
                              most common value).
                            enum:
                            - List
                            - Concat
                            - Object
                            - Vote
                            type: string
                          onConflict:
                            description: 'For two values of one key, or a tied vote: Fail (default), First or Last.'
                            enum:
                            - Fail
                            - First
                            - Last
                            type: string
                        required:
                        - from
                        type: object
                        x-kubernetes-validations:
                        - message: 'minSuccess applies only with mode: BestEffort'
                          rule: '!has(self.minSuccess) || (has(self.mode) && self.mode == ''BestEffort'')'
                        - message: 'onConflict applies only with merge: Object or Vote'
                          rule: '!has(self.onConflict) || (has(self.merge) && self.merge in [''Object'', ''Vote''])'
                    required:
                    - name
                    type: object
                    x-kubernetes-map-type: atomic
                    x-kubernetes-validations:
                    - messageExpression: '!((has(dyn(self).worker) ? 1 : 0) + (has(dyn(self).run) ? 1 : 0) + (has(dyn(self).route)
                        ? 1 : 0) + (has(dyn(self).aggregate) ? 1 : 0) + (has(dyn(self).supervise) ? 1 : 0) + (has(dyn(self).template)
                        ? 1 : 0) + (has(dyn(self).wait) ? 1 : 0) == 1 || (!(has(dyn(self).worker) || has(dyn(self).run) ||
                        has(dyn(self).route) || has(dyn(self).aggregate) || has(dyn(self).supervise) || has(dyn(self).template)
                        || has(dyn(self).wait)) && has(dyn(self).approval))) ? "set exactly one of worker, run, route, aggregate,
                        supervise, template and wait, or approval alone" : !(!has(dyn(self).startTimeout) || has(dyn(self).worker)
                        || has(dyn(self).run)) ? "startTimeout applies only with worker or run" : !(!has(dyn(self).retry)
                        || has(dyn(self).worker) || has(dyn(self).run)) ? "retry applies only with worker or run" : !(!has(dyn(self).fallback)
                        || has(dyn(self).worker) || has(dyn(self).run)) ? "fallback applies only with worker or run" : !(!has(dyn(self).outputSchema)
                        || has(dyn(self).worker) || has(dyn(self).run)) ? "outputSchema applies only with worker or run" :
                        !(!has(dyn(self).validate) || has(dyn(self).worker) || has(dyn(self).run)) ? "validate applies only
                        with worker or run" : !(!has(dyn(self).idempotencyKey) || has(dyn(self).worker) || has(dyn(self).run))
                        ? "idempotencyKey applies only with worker or run" : !(!has(dyn(self).timeout) || has(dyn(self).worker)
                        || has(dyn(self).run) || has(dyn(self).supervise) || has(dyn(self).wait)) ? "timeout applies only
                        with worker, run, supervise or wait" : !(!has(dyn(self).escalate) || has(dyn(self).worker) || has(dyn(self).run)
                        || has(dyn(self).supervise)) ? "escalate applies only with worker, run or supervise" : !(!has(dyn(self).idempotencyTTL)
                        || has(dyn(self).idempotencyKey)) ? "idempotencyTTL applies only with idempotencyKey" : !(!(has(dyn(self).approval)
                        && (has(dyn(self).supervise) || has(dyn(self).template) || has(dyn(self).wait)))) ? "approval does
                        not apply with supervise, template or wait; remove one" : !(!(has(dyn(self).approval) && (has(dyn(self).route)
                        || has(dyn(self).aggregate)))) ? "approval does not apply with route or aggregate; remove one" : !(!(has(dyn(self).forEach)
                        && (has(dyn(self).wait)))) ? "forEach does not apply with wait; put the wait in a template, and run
                        that for each item" : !(!has(dyn(self).forEach) || has(dyn(self).worker) || has(dyn(self).run) ||
                        has(dyn(self).supervise) || has(dyn(self).template)) ? "forEach applies only with worker, run, supervise
                        or template" : !(!has(dyn(self).batchSize) || has(dyn(self).forEach)) ? "batchSize applies only with
                        forEach" : !(!has(dyn(self).repeat) || has(dyn(self).worker) || has(dyn(self).run) || has(dyn(self).template))
                        ? "repeat applies only with worker, run or template" : !(!has(dyn(self).parallelism) || has(dyn(self).forEach))
                        ? "parallelism applies only with forEach" : !(!has(dyn(self).compensate) || has(dyn(self).worker)
                        || has(dyn(self).run)) ? "compensate applies only with worker or run" : '''''
                      optionalOldSelf: true
                      rule: '(oldSelf.hasValue() && self == oldSelf.value()) || ((has(dyn(self).worker) ? 1 : 0) + (has(dyn(self).run)
                        ? 1 : 0) + (has(dyn(self).route) ? 1 : 0) + (has(dyn(self).aggregate) ? 1 : 0) + (has(dyn(self).supervise)
                        ? 1 : 0) + (has(dyn(self).template) ? 1 : 0) + (has(dyn(self).wait) ? 1 : 0) == 1 || (!(has(dyn(self).worker)
                        || has(dyn(self).run) || has(dyn(self).route) || has(dyn(self).aggregate) || has(dyn(self).supervise)
                        || has(dyn(self).template) || has(dyn(self).wait)) && has(dyn(self).approval))) && (!has(dyn(self).startTimeout)
                        || has(dyn(self).worker) || has(dyn(self).run)) && (!has(dyn(self).retry) || has(dyn(self).worker)
                        || has(dyn(self).run)) && (!has(dyn(self).fallback) || has(dyn(self).worker) || has(dyn(self).run))
                        && (!has(dyn(self).outputSchema) || has(dyn(self).worker) || has(dyn(self).run)) && (!has(dyn(self).validate)
                        || has(dyn(self).worker) || has(dyn(self).run)) && (!has(dyn(self).idempotencyKey) || has(dyn(self).worker)
                        || has(dyn(self).run)) && (!has(dyn(self).timeout) || has(dyn(self).worker) || has(dyn(self).run)
                        || has(dyn(self).supervise) || has(dyn(self).wait)) && (!has(dyn(self).escalate) || has(dyn(self).worker)
                        || has(dyn(self).run) || has(dyn(self).supervise)) && (!has(dyn(self).idempotencyTTL) || has(dyn(self).idempotencyKey))
                        && (!(has(dyn(self).approval) && (has(dyn(self).supervise) || has(dyn(self).template) || has(dyn(self).wait))))
                        && (!(has(dyn(self).approval) && (has(dyn(self).route) || has(dyn(self).aggregate)))) && (!(has(dyn(self).forEach)
                        && (has(dyn(self).wait)))) && (!has(dyn(self).forEach) || has(dyn(self).worker) || has(dyn(self).run)
                        || has(dyn(self).supervise) || has(dyn(self).template)) && (!has(dyn(self).batchSize) || has(dyn(self).forEach))
                        && (!has(dyn(self).repeat) || has(dyn(self).worker) || has(dyn(self).run) || has(dyn(self).template))
                        && (!has(dyn(self).parallelism) || has(dyn(self).forEach)) && (!has(dyn(self).compensate) || has(dyn(self).worker)
                        || has(dyn(self).run))'
                  maxItems: 500
                  minItems: 1
                  type: array
                  x-kubernetes-list-map-keys:
                  - name
                  x-kubernetes-list-type: map
                input:
                  description: Data that expressions reach as `input`; default {}. Expressions in it are not evaluated.
                  x-kubernetes-preserve-unknown-fields: true
                inputSchema:
                  description: JSON Schema for `input`, checked before any step starts.
                  additionalProperties:
                    nullable: true
                    x-kubernetes-preserve-unknown-fields: true
                  type: object
                  x-kubernetes-map-type: atomic
                output:
                  description: The result, built with expressions once the steps have succeeded.
                  x-kubernetes-preserve-unknown-fields: true
                outputSchema:
                  description: JSON Schema for the result.
                  additionalProperties:
                    nullable: true
                    x-kubernetes-preserve-unknown-fields: true
                  type: object
                  x-kubernetes-map-type: atomic
                finally:
                  description: Steps that run last, on every ending. Their expressions also see how it ended, as in workflow.phase.
                  items:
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
                            description: The container image. With `python`, `llm`, `http` or `mcp` it replaces the shipped
                              one, and must have the worker SDK.
                            maxLength: 512
                            pattern: ^\S+$
                            type: string
                          command:
                            description: 'Replaces the image''s entrypoint. With `script`, the program that runs it: by default
                              the one on its #! line, or else sh. Never evaluated.'
                            items:
                              type: string
                            maxItems: 256
                            minItems: 1
                            type: array
                          args:
                            description: The program's arguments. An item may be exactly one expression, in which `input`
                              is the Task's input.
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
                            description: One model call. The answer follows the output schema; without a schema, the output
                              is {text}.
                            properties:
                              api:
                                description: OpenAI (default; also vLLM, llama.cpp and Ollama) or Anthropic. The key is read
                                  from LLM_API_KEY.
                                enum:
                                - OpenAI
                                - Anthropic
                                type: string
                              baseURL:
                                description: 'Where the server is, as the provider''s own SDK takes it. It may end in a query,
                                  like Azure''s ?api-version=. Default: the provider''s. Never evaluated.'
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
                                description: 'The question. May hold expressions, and one that gives an image or PDF file,
                                  or a list of them, attaches it. Default: the input, as JSON unless it is a string; with
                                  `toolCalls`, the objective.'
                                type: string
                              toolCalls:
                                description: 'For a supervisor''s planner: offer the Workers through the provider''s own tool
                                  calling, in one conversation.'
                                type: boolean
                              record:
                                description: Whether to store the exact request and reply, where the namespace has the file
                                  service. Default true.
                                type: boolean
                              maxTokens:
                                description: The longest answer; one that is cut off fails the attempt. Default 4096.
                                minimum: 1
                                type: integer
                              responseFormat:
                                description: 'What the server is asked to enforce when there is an output schema: JSONSchema
                                  (default), JSONObject for any JSON, or Text for nothing. The schema is always in the prompt
                                  too, and the answer is always checked against it.'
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
                                    description: 'What a million tokens of prompt cost when the provider reads them from its
                                      cache. Default: `input`.'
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
                                description: The URL. Its path and query may hold expressions, whose values are percent-encoded.
                                  Its host may not.
                                maxLength: 8192
                                type: string
                              query:
                                description: Parameters, which may hold expressions. A list repeats its parameter, and null
                                  leaves it out.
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
                                description: The request body, which may hold expressions. Sent as JSON, unless Content-Type
                                  says form or text. If it is one expression that gives a file from the input, the file's
                                  content is sent.
                                x-kubernetes-preserve-unknown-fields: true
                              saveAs:
                                description: Stores the response's body as a file with this name. The output's `body` is then
                                  that file.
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
                            description: One call to a tool of an MCP server. The output is the tool's structured result,
                              or else {text}.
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
                                description: A stdio server to start in the same container, from `requirements` or `image`.
                                  Never evaluated.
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
                            description: 'How to read $REEVE_OUTPUT: as JSON (default), or as Text less one final newline.
                              `python` always gives JSON.'
                            enum:
                            - JSON
                            - Text
                            type: string
                          outputFiles:
                            description: 'Files that the program writes, each at the path in $OUTPUT_<NAME>, and that become
                              these keys of the output: a File, a Directory, or a List with one value for each entry of a
                              directory, sorted by name.'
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
                                  description: Disk space to reserve on the node, as a request for ephemeral-storage. It is
                                    not a limit.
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
                            description: The size of /dev/shm. What is written there counts as memory, so this is added to
                              the default memory limit.
                            maxLength: 12
                            minLength: 1
                            type: string
                            x-kubernetes-validations:
                            - message: write a size like 512Mi or 2Gi
                              rule: self.matches(r'^[1-9][0-9]{0,5}(\.[0-9]{1,3})?([KMGT]i|[kMGT])$')
                          reports:
                            description: 'Gives each attempt a TaskReport for checkpoints, progress, usage and outputs up
                              to 200 KiB. Default: true for `python`, `llm`, `http` and `mcp`, else false.'
                            type: boolean
                        type: object
                        x-kubernetes-validations:
                        - messageExpression: '!(has(dyn(self).image) || has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http)
                            || has(dyn(self).mcp)) ? "set image, python, llm, http or mcp" : !((has(dyn(self).python) ? 1
                            : 0) + (has(dyn(self).llm) ? 1 : 0) + (has(dyn(self).http) ? 1 : 0) + (has(dyn(self).mcp) ? 1
                            : 0) <= 1) ? "set only one of python, llm, http and mcp" : !(!(has(dyn(self).command) && (has(dyn(self).python)
                            || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) ? "command does not apply
                            with python, llm, http or mcp; remove one" : !(!(has(dyn(self).args) && (has(dyn(self).python)
                            || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) ? "args does not apply with
                            python, llm, http or mcp; remove one" : !(!(has(dyn(self).script) && (has(dyn(self).python) ||
                            has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) ? "script does not apply with
                            python, llm, http or mcp; remove one" : !(!(has(dyn(self).outputFormat) && (has(dyn(self).llm)
                            || has(dyn(self).http) || has(dyn(self).mcp)))) ? "outputFormat does not apply with llm, http
                            or mcp; remove one" : !(!(has(dyn(self).outputFiles) && (has(dyn(self).python) || has(dyn(self).llm)
                            || has(dyn(self).http) || has(dyn(self).mcp)))) ? "outputFiles does not apply with python, llm,
                            http or mcp; remove one" : !(!has(dyn(self).requirements) || has(dyn(self).python) || has(dyn(self).mcp))
                            ? "requirements applies only with python or mcp" : !(!(has(dyn(self).requirements) && (has(dyn(self).image))))
                            ? "requirements does not apply with image; remove one" : '''''
                          optionalOldSelf: true
                          rule: '(oldSelf.hasValue() && self == oldSelf.value()) || (has(dyn(self).image) || has(dyn(self).python)
                            || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)) && ((has(dyn(self).python)
                            ? 1 : 0) + (has(dyn(self).llm) ? 1 : 0) + (has(dyn(self).http) ? 1 : 0) + (has(dyn(self).mcp)
                            ? 1 : 0) <= 1) && (!(has(dyn(self).command) && (has(dyn(self).python) || has(dyn(self).llm) ||
                            has(dyn(self).http) || has(dyn(self).mcp)))) && (!(has(dyn(self).args) && (has(dyn(self).python)
                            || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) && (!(has(dyn(self).script)
                            && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp))))
                            && (!(has(dyn(self).outputFormat) && (has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp))))
                            && (!(has(dyn(self).outputFiles) && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http)
                            || has(dyn(self).mcp)))) && (!has(dyn(self).requirements) || has(dyn(self).python) || has(dyn(self).mcp))
                            && (!(has(dyn(self).requirements) && (has(dyn(self).image))))'
                      timeout:
                        description: The time limit for one attempt, from its container's start. Default 1h, but none for
                          a `wait`.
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
                        description: How long to wait for a missing Worker, a refused create or a pod that cannot start. Default
                          10m.
                        maxLength: 42
                        minLength: 1
                        type: string
                        x-kubernetes-validations:
                        - message: write a duration like 90s, 1h30m or 7d
                          rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                      fallback:
                        description: Workers to try in order when the previous one has failed for good. Each gets the full
                          `retry`.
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
                        description: Checks on the output, by rules, a validator and people. No other step sees the output
                          until all allow it.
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
                            description: 'A Worker to ask second. It gets {input, output}, and returns {verdict: Allow | Block
                              | Revise, reasons}.'
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          approval:
                            description: The people who must approve the output. They are asked last.
                            properties:
                              users:
                                description: The users who may decide, by their Kubernetes user names, or as sso:NAME for
                                  the web server's.
                                items:
                                  maxLength: 512
                                  minLength: 1
                                  type: string
                                maxItems: 64
                                minItems: 1
                                type: array
                              groups:
                                description: Groups whose members may decide. A ServiceAccount counts only if it is named
                                  in `users`.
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
                                description: How long to wait for a decision before failing with ApprovalExpired. Default
                                  7d.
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
                            description: How many times Revise may run the worker again, with the reasons and its last output.
                              Default 0.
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
                        description: People who must approve the worker's exact input first. A step with only `approval` just
                          waits for them.
                        properties:
                          users:
                            description: The users who may decide, by their Kubernetes user names, or as sso:NAME for the
                              web server's.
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
                            description: The users who may decide, by their Kubernetes user names, or as sso:NAME for the
                              web server's.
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
                        description: Within the namespace, a Worker runs once for each key. Other Tasks with that key reuse
                          the result.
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
                            description: The most times that the planner is asked, until a resume or an edit. The last round's
                              calls do not run.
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
                                description: The maximum number of attempts, including failed and superseded ones. It is never
                                  exceeded.
                                minimum: 0
                                type: integer
                              tokens:
                                description: The maximum number of tokens, as workers report them. Attempts that are running
                                  can overshoot it.
                                minimum: 0
                                type: integer
                              cost:
                                description: The maximum cost that workers report, as a decimal number in quotes. Running
                                  attempts can overshoot it.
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
                            description: Further attempts for the planner and for each call. An atMostOnce Worker that may
                              have started gets none.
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
                        description: A WorkflowTemplate to run as a child Workflow, whose output is the result. Not for a
                          standalone Task.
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
                          rule: '(has(dyn(self).for) ? 1 : 0) + (has(dyn(self).until) ? 1 : 0) + (has(dyn(self).signal) ?
                            1 : 0) == 1'
                      name:
                        description: A DNS label. Expressions reach step fetch-docs as steps.fetch_docs or steps['fetch-docs'].
                        maxLength: 63
                        minLength: 1
                        type: string
                        x-kubernetes-validations:
                        - message: use at most 63 lower-case letters, digits and inner hyphens
                          rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')
                      input:
                        description: What the worker is handed; default {}. Any string in it may hold <% CEL %> expressions.
                        x-kubernetes-preserve-unknown-fields: true
                      needs:
                        description: Steps to run after, beyond those that expressions name. When one of them changes, this
                          step runs again.
                        items:
                          maxLength: 63
                          type: string
                        maxItems: 500
                        type: array
                      when:
                        description: A boolean, or an expression that gives one. If false the step is skipped. Tested after
                          `join`.
                        x-kubernetes-preserve-unknown-fields: true
                      join:
                        description: 'How many of the steps that it needs or reads the output of must succeed: All (default),
                          Any (one) or Always (none; the default for `aggregate` and in `finally`). Otherwise it is skipped.'
                        enum:
                        - All
                        - Any
                        - Always
                        type: string
                      optional:
                        description: If true, a failure other than a spent budget does not fail the workflow. A failed `forEach`
                          item gives null.
                        type: boolean
                      forEach:
                        description: A list, or an expression that gives one. Each item is its own Task; `input` sees `item`
                          and `index`.
                        x-kubernetes-preserve-unknown-fields: true
                      batchSize:
                        description: Makes `item` a list of up to this many `forEach` items. Each batch must return a list
                          of the same length.
                        minimum: 1
                        type: integer
                      parallelism:
                        description: The most `forEach` items, or batches, that run at once.
                        maximum: 10000
                        minimum: 1
                        type: integer
                      repeat:
                        description: Runs the program or template again and again, until a condition holds. Expressions see
                          `iteration`.
                        properties:
                          until:
                            description: An expression that ends the loop when it is true. `output` and `iteration` are those
                              of the turn that ended.
                            x-kubernetes-preserve-unknown-fields: true
                          input:
                            description: Laid over the step's input in each turn but the first. `output` is that of the turn
                              before.
                            x-kubernetes-preserve-unknown-fields: true
                          every:
                            description: The pause between the end of one turn and the start of the next. Default none.
                            maxLength: 42
                            minLength: 1
                            type: string
                            x-kubernetes-validations:
                            - message: write a duration like 90s, 1h30m or 7d
                              rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                          limit:
                            description: The most turns. If `until` is still false after the last, the step fails as RepeatLimitReached.
                            maximum: 10000
                            minimum: 1
                            type: integer
                        required:
                        - until
                        - limit
                        type: object
                      compensate:
                        description: Undoes the step, or each item, when the workflow fails or is cancelled.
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
                                description: The container image. With `python`, `llm`, `http` or `mcp` it replaces the shipped
                                  one, and must have the worker SDK.
                                maxLength: 512
                                pattern: ^\S+$
                                type: string
                              command:
                                description: 'Replaces the image''s entrypoint. With `script`, the program that runs it: by
                                  default the one on its #! line, or else sh. Never evaluated.'
                                items:
                                  type: string
                                maxItems: 256
                                minItems: 1
                                type: array
                              args:
                                description: The program's arguments. An item may be exactly one expression, in which `input`
                                  is the Task's input.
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
                                description: Packages for `python` to import, like pandas==2.3.*, or that have the server
                                  of `mcp.command`. They are installed once, as wheels from the namespace's package index.
                                  Not with `image`.
                                items:
                                  maxLength: 200
                                  pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*(\[[A-Za-z0-9._, -]+\])?( *(===?|~=|!=|<=?|>=?) *[A-Za-z0-9.*+!]+(
                                    *, *(===?|~=|!=|<=?|>=?) *[A-Za-z0-9.*+!]+)*)?$
                                  type: string
                                maxItems: 128
                                minItems: 1
                                type: array
                              llm:
                                description: One model call. The answer follows the output schema; without a schema, the output
                                  is {text}.
                                properties:
                                  api:
                                    description: OpenAI (default; also vLLM, llama.cpp and Ollama) or Anthropic. The key is
                                      read from LLM_API_KEY.
                                    enum:
                                    - OpenAI
                                    - Anthropic
                                    type: string
                                  baseURL:
                                    description: 'Where the server is, as the provider''s own SDK takes it. It may end in
                                      a query, like Azure''s ?api-version=. Default: the provider''s. Never evaluated.'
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
                                    description: 'The question. May hold expressions, and one that gives an image or PDF file,
                                      or a list of them, attaches it. Default: the input, as JSON unless it is a string; with
                                      `toolCalls`, the objective.'
                                    type: string
                                  toolCalls:
                                    description: 'For a supervisor''s planner: offer the Workers through the provider''s own
                                      tool calling, in one conversation.'
                                    type: boolean
                                  record:
                                    description: Whether to store the exact request and reply, where the namespace has the
                                      file service. Default true.
                                    type: boolean
                                  maxTokens:
                                    description: The longest answer; one that is cut off fails the attempt. Default 4096.
                                    minimum: 1
                                    type: integer
                                  responseFormat:
                                    description: 'What the server is asked to enforce when there is an output schema: JSONSchema
                                      (default), JSONObject for any JSON, or Text for nothing. The schema is always in the
                                      prompt too, and the answer is always checked against it.'
                                    enum:
                                    - JSONSchema
                                    - JSONObject
                                    - Text
                                    type: string
                                  temperature:
                                    description: The sampling temperature. It is sent only if set, since some models refuse
                                      it.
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
                                        description: 'What a million tokens of prompt cost when the provider reads them from
                                          its cache. Default: `input`.'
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
                                    description: The URL. Its path and query may hold expressions, whose values are percent-encoded.
                                      Its host may not.
                                    maxLength: 8192
                                    type: string
                                  query:
                                    description: Parameters, which may hold expressions. A list repeats its parameter, and
                                      null leaves it out.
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
                                          description: 'The variable that holds its value: the `env` of one of the Worker''s
                                            access.secrets.'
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
                                    description: The request body, which may hold expressions. Sent as JSON, unless Content-Type
                                      says form or text. If it is one expression that gives a file from the input, the file's
                                      content is sent.
                                    x-kubernetes-preserve-unknown-fields: true
                                  saveAs:
                                    description: Stores the response's body as a file with this name. The output's `body`
                                      is then that file.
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
                                description: One call to a tool of an MCP server. The output is the tool's structured result,
                                  or else {text}.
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
                                    description: A stdio server to start in the same container, from `requirements` or `image`.
                                      Never evaluated.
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
                                    description: 'The tool''s arguments, which may hold expressions and must give an object.
                                      Default: the Task''s input.'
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
                                          description: 'The variable that holds its value: the `env` of one of the Worker''s
                                            access.secrets.'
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
                                    description: The time limit for starting or reaching the server, and the call. Default
                                      5m.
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
                                    description: 'As on a container. Default: 512Mi of memory, or the request if there is
                                      one.'
                                    additionalProperties:
                                      pattern: ^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+))([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                                      x-kubernetes-int-or-string: true
                                    maxProperties: 16
                                    type: object
                                type: object
                                x-kubernetes-validations:
                                - message: 'remove limits.ephemeral-storage: a worker evicted for it can look like one that
                                    succeeded'
                                  rule: '!has(self.limits) || !(''ephemeral-storage'' in self.limits)'
                              outputFormat:
                                description: 'How to read $REEVE_OUTPUT: as JSON (default), or as Text less one final newline.
                                  `python` always gives JSON.'
                                enum:
                                - JSON
                                - Text
                                type: string
                              outputFiles:
                                description: 'Files that the program writes, each at the path in $OUTPUT_<NAME>, and that
                                  become these keys of the output: a File, a Directory, or a List with one value for each
                                  entry of a directory, sorted by name.'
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
                                      description: Where the folder is mounted. With /tmp, that folder is on disk and not
                                        in memory.
                                      maxLength: 1024
                                      pattern: ^/[^:]*$
                                      type: string
                                    size:
                                      description: Disk space to reserve on the node, as a request for ephemeral-storage.
                                        It is not a limit.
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
                                description: The size of /dev/shm. What is written there counts as memory, so this is added
                                  to the default memory limit.
                                maxLength: 12
                                minLength: 1
                                type: string
                                x-kubernetes-validations:
                                - message: write a size like 512Mi or 2Gi
                                  rule: self.matches(r'^[1-9][0-9]{0,5}(\.[0-9]{1,3})?([KMGT]i|[kMGT])$')
                              reports:
                                description: 'Gives each attempt a TaskReport for checkpoints, progress, usage and outputs
                                  up to 200 KiB. Default: true for `python`, `llm`, `http` and `mcp`, else false.'
                                type: boolean
                            type: object
                            x-kubernetes-validations:
                            - messageExpression: '!(has(dyn(self).image) || has(dyn(self).python) || has(dyn(self).llm) ||
                                has(dyn(self).http) || has(dyn(self).mcp)) ? "set image, python, llm, http or mcp" : !((has(dyn(self).python)
                                ? 1 : 0) + (has(dyn(self).llm) ? 1 : 0) + (has(dyn(self).http) ? 1 : 0) + (has(dyn(self).mcp)
                                ? 1 : 0) <= 1) ? "set only one of python, llm, http and mcp" : !(!(has(dyn(self).command)
                                && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp))))
                                ? "command does not apply with python, llm, http or mcp; remove one" : !(!(has(dyn(self).args)
                                && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp))))
                                ? "args does not apply with python, llm, http or mcp; remove one" : !(!(has(dyn(self).script)
                                && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp))))
                                ? "script does not apply with python, llm, http or mcp; remove one" : !(!(has(dyn(self).outputFormat)
                                && (has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) ? "outputFormat does
                                not apply with llm, http or mcp; remove one" : !(!(has(dyn(self).outputFiles) && (has(dyn(self).python)
                                || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) ? "outputFiles does
                                not apply with python, llm, http or mcp; remove one" : !(!has(dyn(self).requirements) || has(dyn(self).python)
                                || has(dyn(self).mcp)) ? "requirements applies only with python or mcp" : !(!(has(dyn(self).requirements)
                                && (has(dyn(self).image)))) ? "requirements does not apply with image; remove one" : '''''
                              optionalOldSelf: true
                              rule: '(oldSelf.hasValue() && self == oldSelf.value()) || (has(dyn(self).image) || has(dyn(self).python)
                                || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)) && ((has(dyn(self).python)
                                ? 1 : 0) + (has(dyn(self).llm) ? 1 : 0) + (has(dyn(self).http) ? 1 : 0) + (has(dyn(self).mcp)
                                ? 1 : 0) <= 1) && (!(has(dyn(self).command) && (has(dyn(self).python) || has(dyn(self).llm)
                                || has(dyn(self).http) || has(dyn(self).mcp)))) && (!(has(dyn(self).args) && (has(dyn(self).python)
                                || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) && (!(has(dyn(self).script)
                                && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp))))
                                && (!(has(dyn(self).outputFormat) && (has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp))))
                                && (!(has(dyn(self).outputFiles) && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http)
                                || has(dyn(self).mcp)))) && (!has(dyn(self).requirements) || has(dyn(self).python) || has(dyn(self).mcp))
                                && (!(has(dyn(self).requirements) && (has(dyn(self).image))))'
                          timeout:
                            description: The time limit for one attempt, from its container's start. Default 1h, but none
                              for a `wait`.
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
                          input:
                            description: The compensation's input. In expressions, `output` is the step's output, or null
                              if that is not known.
                            x-kubernetes-preserve-unknown-fields: true
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of worker and run
                          rule: '(has(dyn(self).worker) ? 1 : 0) + (has(dyn(self).run) ? 1 : 0) == 1'
                      route:
                        description: Chooses a label by rules, with no pod. Gives {label}.
                        properties:
                          rules:
                            description: The rules, in order. The first whose `when` is true is chosen.
                            items:
                              properties:
                                label:
                                  description: The step's output, as {label}, if this rule is chosen.
                                  maxLength: 63
                                  minLength: 1
                                  type: string
                                when:
                                  description: An expression that gives true or false.
                                  x-kubernetes-preserve-unknown-fields: true
                              required:
                              - label
                              - when
                              type: object
                            maxItems: 64
                            type: array
                          default:
                            description: The label if no rule is chosen.
                            type: string
                            minLength: 1
                            maxLength: 63
                        required:
                        - rules
                        - default
                        type: object
                      aggregate:
                        description: Merges other steps' outputs, with no pod. Gives {result, missing, conflicts}.
                        properties:
                          from:
                            description: The steps to merge, in this order. A forEach step counts item by item; skipped steps
                              are left out.
                            items:
                              maxLength: 63
                              type: string
                            maxItems: 500
                            minItems: 1
                            type: array
                          mode:
                            description: Strict (default) fails if a source did. BestEffort, whose sources must be optional,
                              lists it in `missing`.
                            enum:
                            - Strict
                            - BestEffort
                            type: string
                          minSuccess:
                            description: For BestEffort, the fewest sources that must succeed. Default 1.
                            minimum: 0
                            type: integer
                          merge:
                            description: List (default), Concat (of lists or strings), Object (a deep merge) or Vote (the
                              most common value).
                            enum:
                            - List
                            - Concat
                            - Object
                            - Vote
                            type: string
                          onConflict:
                            description: 'For two values of one key, or a tied vote: Fail (default), First or Last.'
                            enum:
                            - Fail
                            - First
                            - Last
                            type: string
                        required:
                        - from
                        type: object
                        x-kubernetes-validations:
                        - message: 'minSuccess applies only with mode: BestEffort'
                          rule: '!has(self.minSuccess) || (has(self.mode) && self.mode == ''BestEffort'')'
                        - message: 'onConflict applies only with merge: Object or Vote'
                          rule: '!has(self.onConflict) || (has(self.merge) && self.merge in [''Object'', ''Vote''])'
                    required:
                    - name
                    type: object
                    x-kubernetes-map-type: atomic
                    x-kubernetes-validations:
                    - messageExpression: '!((has(dyn(self).worker) ? 1 : 0) + (has(dyn(self).run) ? 1 : 0) + (has(dyn(self).route)
                        ? 1 : 0) + (has(dyn(self).aggregate) ? 1 : 0) + (has(dyn(self).supervise) ? 1 : 0) + (has(dyn(self).template)
                        ? 1 : 0) + (has(dyn(self).wait) ? 1 : 0) == 1 || (!(has(dyn(self).worker) || has(dyn(self).run) ||
                        has(dyn(self).route) || has(dyn(self).aggregate) || has(dyn(self).supervise) || has(dyn(self).template)
                        || has(dyn(self).wait)) && has(dyn(self).approval))) ? "set exactly one of worker, run, route, aggregate,
                        supervise, template and wait, or approval alone" : !(!has(dyn(self).startTimeout) || has(dyn(self).worker)
                        || has(dyn(self).run)) ? "startTimeout applies only with worker or run" : !(!has(dyn(self).retry)
                        || has(dyn(self).worker) || has(dyn(self).run)) ? "retry applies only with worker or run" : !(!has(dyn(self).fallback)
                        || has(dyn(self).worker) || has(dyn(self).run)) ? "fallback applies only with worker or run" : !(!has(dyn(self).outputSchema)
                        || has(dyn(self).worker) || has(dyn(self).run)) ? "outputSchema applies only with worker or run" :
                        !(!has(dyn(self).validate) || has(dyn(self).worker) || has(dyn(self).run)) ? "validate applies only
                        with worker or run" : !(!has(dyn(self).idempotencyKey) || has(dyn(self).worker) || has(dyn(self).run))
                        ? "idempotencyKey applies only with worker or run" : !(!has(dyn(self).timeout) || has(dyn(self).worker)
                        || has(dyn(self).run) || has(dyn(self).supervise) || has(dyn(self).wait)) ? "timeout applies only
                        with worker, run, supervise or wait" : !(!has(dyn(self).escalate) || has(dyn(self).worker) || has(dyn(self).run)
                        || has(dyn(self).supervise)) ? "escalate applies only with worker, run or supervise" : !(!has(dyn(self).idempotencyTTL)
                        || has(dyn(self).idempotencyKey)) ? "idempotencyTTL applies only with idempotencyKey" : !(!(has(dyn(self).approval)
                        && (has(dyn(self).supervise) || has(dyn(self).template) || has(dyn(self).wait)))) ? "approval does
                        not apply with supervise, template or wait; remove one" : !(!(has(dyn(self).approval) && (has(dyn(self).route)
                        || has(dyn(self).aggregate)))) ? "approval does not apply with route or aggregate; remove one" : !(!(has(dyn(self).forEach)
                        && (has(dyn(self).wait)))) ? "forEach does not apply with wait; put the wait in a template, and run
                        that for each item" : !(!has(dyn(self).forEach) || has(dyn(self).worker) || has(dyn(self).run) ||
                        has(dyn(self).supervise) || has(dyn(self).template)) ? "forEach applies only with worker, run, supervise
                        or template" : !(!has(dyn(self).batchSize) || has(dyn(self).forEach)) ? "batchSize applies only with
                        forEach" : !(!has(dyn(self).repeat) || has(dyn(self).worker) || has(dyn(self).run) || has(dyn(self).template))
                        ? "repeat applies only with worker, run or template" : !(!has(dyn(self).parallelism) || has(dyn(self).forEach))
                        ? "parallelism applies only with forEach" : !(!has(dyn(self).compensate) || has(dyn(self).worker)
                        || has(dyn(self).run)) ? "compensate applies only with worker or run" : '''''
                      optionalOldSelf: true
                      rule: '(oldSelf.hasValue() && self == oldSelf.value()) || ((has(dyn(self).worker) ? 1 : 0) + (has(dyn(self).run)
                        ? 1 : 0) + (has(dyn(self).route) ? 1 : 0) + (has(dyn(self).aggregate) ? 1 : 0) + (has(dyn(self).supervise)
                        ? 1 : 0) + (has(dyn(self).template) ? 1 : 0) + (has(dyn(self).wait) ? 1 : 0) == 1 || (!(has(dyn(self).worker)
                        || has(dyn(self).run) || has(dyn(self).route) || has(dyn(self).aggregate) || has(dyn(self).supervise)
                        || has(dyn(self).template) || has(dyn(self).wait)) && has(dyn(self).approval))) && (!has(dyn(self).startTimeout)
                        || has(dyn(self).worker) || has(dyn(self).run)) && (!has(dyn(self).retry) || has(dyn(self).worker)
                        || has(dyn(self).run)) && (!has(dyn(self).fallback) || has(dyn(self).worker) || has(dyn(self).run))
                        && (!has(dyn(self).outputSchema) || has(dyn(self).worker) || has(dyn(self).run)) && (!has(dyn(self).validate)
                        || has(dyn(self).worker) || has(dyn(self).run)) && (!has(dyn(self).idempotencyKey) || has(dyn(self).worker)
                        || has(dyn(self).run)) && (!has(dyn(self).timeout) || has(dyn(self).worker) || has(dyn(self).run)
                        || has(dyn(self).supervise) || has(dyn(self).wait)) && (!has(dyn(self).escalate) || has(dyn(self).worker)
                        || has(dyn(self).run) || has(dyn(self).supervise)) && (!has(dyn(self).idempotencyTTL) || has(dyn(self).idempotencyKey))
                        && (!(has(dyn(self).approval) && (has(dyn(self).supervise) || has(dyn(self).template) || has(dyn(self).wait))))
                        && (!(has(dyn(self).approval) && (has(dyn(self).route) || has(dyn(self).aggregate)))) && (!(has(dyn(self).forEach)
                        && (has(dyn(self).wait)))) && (!has(dyn(self).forEach) || has(dyn(self).worker) || has(dyn(self).run)
                        || has(dyn(self).supervise) || has(dyn(self).template)) && (!has(dyn(self).batchSize) || has(dyn(self).forEach))
                        && (!has(dyn(self).repeat) || has(dyn(self).worker) || has(dyn(self).run) || has(dyn(self).template))
                        && (!has(dyn(self).parallelism) || has(dyn(self).forEach)) && (!has(dyn(self).compensate) || has(dyn(self).worker)
                        || has(dyn(self).run))'
                  maxItems: 500
                  type: array
                  x-kubernetes-list-map-keys:
                  - name
                  x-kubernetes-list-type: map
                timeout:
                  description: The time limit for all the steps together. Compensation and `finally` are not counted.
                  maxLength: 42
                  minLength: 1
                  type: string
                  x-kubernetes-validations:
                  - message: write a duration like 90s, 1h30m or 7d
                    rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                parallelism:
                  description: The most unfinished steps and items at once, those that wait for a person included, but no
                    `wait`. Default 50.
                  maximum: 10000
                  minimum: 1
                  type: integer
                budget:
                  description: A spending limit. Once it is reached no new attempt starts, except for compensation and `finally`.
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
                      description: The maximum cost that workers report, as a decimal number in quotes. Running attempts can
                        overshoot it.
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
                concurrency:
                  description: Limits how many runs with the same key are under way at once in the namespace.
                  properties:
                    key:
                      description: Runs in the namespace that have the same key share the limit. Its expressions see only
                        `input`.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    limit:
                      description: The most runs with this key that are under way at once. Default 1.
                      maximum: 10000
                      minimum: 1
                      type: integer
                    policy:
                      description: At the limit, Queue (default) makes this run wait, Replace cancels the oldest runs, and
                        Forbid fails this run.
                      enum:
                      - Queue
                      - Replace
                      - Forbid
                      type: string
                  required:
                  - key
                  type: object
                retention:
                  description: When to clean up after the end. By default nothing is removed.
                  properties:
                    tasks:
                      description: This long after the end, delete all that the Workflow created. Its status stays, and edits
                        have no effect.
                      maxLength: 42
                      minLength: 1
                      type: string
                      x-kubernetes-validations:
                      - message: write a duration like 90s, 1h30m or 7d
                        rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                    workflow:
                      description: 'This long after the end, delete the Workflow. A GitOps tool would run it again: use `tasks`
                        there.'
                      maxLength: 42
                      minLength: 1
                      type: string
                      x-kubernetes-validations:
                      - message: write a duration like 90s, 1h30m or 7d
                        rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                  type: object
                lookahead:
                  description: If false, no pod is started ahead of its step, here or in any child Workflow. Default true.
                  type: boolean
                template:
                  description: A WorkflowTemplate to run, in place of `steps`. The top-level keys of `input` replace those
                    of its input.
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  type: string
                suspend:
                  description: Holds back new attempts; running ones finish.
                  type: boolean
                cancel:
                  description: Stops running steps, then compensates and runs `finally`.
                  type: boolean
                resumes:
                  description: A counter. Raise it to run again what has not succeeded, or to accept a refused edit.
                  minimum: 0
                  type: integer
                reruns:
                  description: A counter for each step, by name. Raise one to run that step again, with its Worker as it is
                    now.
                  additionalProperties:
                    minimum: 0
                    type: integer
                  maxProperties: 500
                  type: object
                undo:
                  description: A counter that only a parent Workflow sets, to have its child compensate steps that succeeded.
                  minimum: 0
                  type: integer
              type: object
              x-kubernetes-validations:
              - message: set exactly one of steps and template
                rule: '(has(dyn(self).steps) ? 1 : 0) + (has(dyn(self).template) ? 1 : 0) == 1'
              - message: inputSchema does not apply with template; remove one
                rule: '!(has(dyn(self).inputSchema) && (has(dyn(self).template)))'
              - message: output does not apply with template; remove one
                rule: '!(has(dyn(self).output) && (has(dyn(self).template)))'
              - message: outputSchema does not apply with template; remove one
                rule: '!(has(dyn(self).outputSchema) && (has(dyn(self).template)))'
              - message: finally does not apply with template; remove one
                rule: '!(has(dyn(self).finally) && (has(dyn(self).template)))'
            status:
              description: The Workflow's progress and result. Each step's details are in its Tasks.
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
                        description: Ready (succeeded), Reconciling (under way), Stalled (failed or cancelled) or Finished
                          (any ending).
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
                      description: Attempts under a cost budget that called a model with no price, and so added nothing to
                        `cost`.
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
                      description: The UID under which the object was allowed to go on. While this is not its present UID,
                        it is held.
                      type: string
                  type: object
                progress:
                  description: How many steps have ended, out of all steps.
                  type: string
                steps:
                  description: The status of each step, including the `finally` steps.
                  items:
                    properties:
                      phase:
                        description: Pending, Running, Waiting (for a person), Suspended, Succeeded, Failed, Cancelled or
                          Skipped.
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
                      reason:
                        description: One word that says why the step failed, was skipped or is waiting.
                        type: string
                      message:
                        description: What happened, and what to change.
                        type: string
                      task:
                        description: The name of the step's Task. With forEach, this is the Task that the message is about.
                        type: string
                      items:
                        description: With forEach, the counts of the items.
                        properties:
                          total:
                            description: Items in the list.
                            type: integer
                          running:
                            description: Items under way.
                            type: integer
                          succeeded:
                            description: Items that succeeded.
                            type: integer
                          failed:
                            description: Items that failed or were cancelled.
                            type: integer
                        type: object
                      ledger:
                        description: The operator's record of the step's Tasks.
                        properties:
                          run:
                            description: A counter that rises with each edit or resume that makes new Tasks. It is hashed
                              into the Tasks' names.
                            type: integer
                          identity:
                            description: A digest of what determines the result. While it stays the same, finished work is
                              kept.
                            type: string
                          epoch:
                            description: A counter that rises when the step starts afresh after compensation. It is part of
                              the idempotency keys.
                            type: integer
                          undoneThrough:
                            description: The last run that has been compensated. The Tasks of that run and earlier runs no
                              longer count.
                            type: integer
                          resumedAt:
                            description: The run in which failed Tasks last started again. From that run on, Tasks read their
                              Workers anew.
                            type: integer
                          volumeWrites:
                            description: A digest of the earlier steps that wrote to a shared volume after this step ran.
                              It is part of the identity.
                            type: string
                          size:
                            description: How many Tasks the step needs.
                            type: integer
                          created:
                            description: The indexes of the Tasks that have been seen to exist, like 0-7,9. None is created
                              again by accident.
                            type: string
                          succeeded:
                            description: The indexes of the Tasks that have succeeded.
                            type: string
                          failed:
                            description: The indexes of the Tasks that have failed, been cancelled or been lost.
                            type: string
                          turns:
                            description: With `repeat`, the iteration that each item has reached, in their order, like 3,0,12.
                              The rest are at 0.
                            type: string
                          batches:
                            description: With `batchSize`, how the list was cut. The indexes above then count batches.
                            properties:
                              size:
                                description: The length of every batch but the last.
                                type: integer
                              items:
                                description: The length of the whole list.
                                type: integer
                            required:
                            - size
                            - items
                            type: object
                        type: object
                      name:
                        description: The step's name.
                        type: string
                      definition:
                        description: A digest of the step as it was written.
                        type: string
                      basis:
                        description: A digest of everything that the step was evaluated from. While it is unchanged, so is
                          the evaluation.
                        type: string
                      guarded:
                        description: True once the step has started with `compensate` or an atMostOnce Worker. An edit that
                          would repeat or drop it is refused, unless `resumes` rises too.
                        type: boolean
                      overBudget:
                        description: On an optional step, true if a spent budget stopped any of its work. `optional` does
                          not excuse that.
                        type: boolean
                      label:
                        description: For a route, the label that it chose.
                        type: string
                      rule:
                        description: For a route, the rule that decided, counted from 0; absent if the default did.
                        type: integer
                      compensation:
                        description: The status of the step's compensation.
                        properties:
                          phase:
                            description: Pending, Running, Waiting (for a person), Suspended, Succeeded, Failed, Cancelled
                              or Skipped.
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
                          reason:
                            description: One word that says why the step failed, was skipped or is waiting.
                            type: string
                          message:
                            description: What happened, and what to change.
                            type: string
                          task:
                            description: The name of the step's Task. With forEach, this is the Task that the message is about.
                            type: string
                          items:
                            description: With forEach, the counts of the items.
                            properties:
                              total:
                                description: Items in the list.
                                type: integer
                              running:
                                description: Items under way.
                                type: integer
                              succeeded:
                                description: Items that succeeded.
                                type: integer
                              failed:
                                description: Items that failed or were cancelled.
                                type: integer
                            type: object
                          ledger:
                            description: The operator's record of the step's Tasks.
                            properties:
                              run:
                                description: A counter that rises with each edit or resume that makes new Tasks. It is hashed
                                  into the Tasks' names.
                                type: integer
                              identity:
                                description: A digest of what determines the result. While it stays the same, finished work
                                  is kept.
                                type: string
                              epoch:
                                description: A counter that rises when the step starts afresh after compensation. It is part
                                  of the idempotency keys.
                                type: integer
                              undoneThrough:
                                description: The last run that has been compensated. The Tasks of that run and earlier runs
                                  no longer count.
                                type: integer
                              resumedAt:
                                description: The run in which failed Tasks last started again. From that run on, Tasks read
                                  their Workers anew.
                                type: integer
                              volumeWrites:
                                description: A digest of the earlier steps that wrote to a shared volume after this step ran.
                                  It is part of the identity.
                                type: string
                              size:
                                description: How many Tasks the step needs.
                                type: integer
                              created:
                                description: The indexes of the Tasks that have been seen to exist, like 0-7,9. None is created
                                  again by accident.
                                type: string
                              succeeded:
                                description: The indexes of the Tasks that have succeeded.
                                type: string
                              failed:
                                description: The indexes of the Tasks that have failed, been cancelled or been lost.
                                type: string
                              turns:
                                description: With `repeat`, the iteration that each item has reached, in their order, like
                                  3,0,12. The rest are at 0.
                                type: string
                              batches:
                                description: With `batchSize`, how the list was cut. The indexes above then count batches.
                                properties:
                                  size:
                                    description: The length of every batch but the last.
                                    type: integer
                                  items:
                                    description: The length of the whole list.
                                    type: integer
                                required:
                                - size
                                - items
                                type: object
                            type: object
                        type: object
                    required:
                    - name
                    type: object
                  type: array
                ending:
                  description: How the steps ended; set before compensation and `finally` run.
                  properties:
                    phase:
                      description: Succeeded, Failed or Cancelled.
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
                    reason:
                      description: Why the Workflow did not succeed.
                      type: string
                    message:
                      description: What happened.
                      type: string
                    generation:
                      description: The generation that this ending is about.
                      type: integer
                    basis:
                      description: A digest of everything that the output was evaluated from.
                      type: string
                    resumed:
                      description: True if the Workflow starts again once compensation and `finally` are done.
                      type: boolean
                    final:
                      description: The result with compensation and `finally` counted in; present once they are done.
                      properties:
                        phase:
                          description: Succeeded, Failed or Cancelled.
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
                        reason:
                          description: Why the Workflow did not succeed.
                          type: string
                        message:
                          description: What happened.
                          type: string
                      required:
                      - phase
                      type: object
                  required:
                  - phase
                  - generation
                  type: object
                round:
                  description: How many times the Workflow has started again after ending. `finally` runs once in each round.
                  type: integer
                resumes:
                  description: The highest spec.resumes that the operator has acted on.
                  type: integer
                reruns:
                  description: The highest number in spec.reruns that the operator has acted on, for each step.
                  additionalProperties:
                    type: integer
                  type: object
                acceptedGeneration:
                  description: The last generation that was valid and not refused.
                  type: integer
                template:
                  description: A copy of the template in spec.template. Editing the template does not change a started Workflow.
                  properties:
                    name:
                      description: The WorkflowTemplate's name.
                      type: string
                    spec:
                      description: The template's spec when the Workflow started, or was last resumed.
                      additionalProperties:
                        nullable: true
                        x-kubernetes-preserve-unknown-fields: true
                      type: object
                      x-kubernetes-map-type: atomic
                  required:
                  - name
                  - spec
                  type: object
                callbacks:
                  description: What the URLs of callback() are made of. It never changes once it is set.
                  properties:
                    address:
                      description: The receiver's URL when the Workflow first needed it.
                      type: string
                    key:
                      description: A random key, from which each step's token is derived.
                      type: string
                  required:
                  - address
                  - key
                  type: object
                undoable:
                  description: On an ended child Workflow, true while it has steps that compensating its parent would have
                    to undo.
                  type: boolean
                undone:
                  description: The highest spec.undo that the operator has acted on.
                  type: integer
                endings:
                  description: How many times the Workflow has ended.
                  type: integer
                concurrency:
                  description: With spec.concurrency, the run's place among those that share its key.
                  properties:
                    key:
                      description: The key, with its expressions evaluated.
                      type: string
                    limit:
                      description: The limit that applies to this run.
                      type: integer
                    policy:
                      description: The policy that applies to this run. A run that has only to compensate or run `finally`
                        always has Queue.
                      enum:
                      - Queue
                      - Replace
                      - Forbid
                      type: string
                    state:
                      description: Queued, Holding (it counts towards the limit), Shared (it uses the slot of a Workflow above
                        it) or Released.
                      enum:
                      - Queued
                      - Holding
                      - Shared
                      - Released
                      type: string
                    queuedAt:
                      description: When the Workflow was created, or queued again. Earlier runs start first.
                      format: date-time
                      type: string
                    order:
                      description: Orders the runs that were queued within the same second.
                      type: integer
                    waitingFor:
                      description: The run that is next ahead in the queue or, for the first in the queue, up to three of
                        the runs under way.
                      items:
                        type: string
                      type: array
                  required:
                  - key
                  - limit
                  - policy
                  - state
                  - queuedAt
                  - order
                  type: object
                firstVersion:
                  description: The resourceVersion at which the Workflow was first seen. It tells which Signals of that second
                    are its own.
                  type: integer
                signals:
                  description: For each step, how many Signals are stored for it.
                  additionalProperties:
                    type: integer
                  type: object
                removedTurns:
                  description: The account of the old turns of loops, whose Tasks are deleted.
                  properties:
                    usage:
                      description: What those turns spent. It is part of the Workflow's `usage`.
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
                    uids:
                      description: The Tasks and child Workflows that were counted last, and that may not have been deleted
                        yet.
                      items:
                        type: string
                      type: array
                  type: object
                closedAt:
                  description: When retention.tasks removed the Workflow's Tasks. From then on, edits have no effect.
                  format: date-time
                  type: string
              type: object
              x-kubernetes-map-type: atomic
              default: {}
          required:
          - spec
          type: object
- apiVersion: apiextensions.k8s.io/v1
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
          description: One piece of work, with all its attempts. A Workflow creates a Task for each step or item; you can
            too.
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
                      description: The container image. With `python`, `llm`, `http` or `mcp` it replaces the shipped one,
                        and must have the worker SDK.
                      maxLength: 512
                      pattern: ^\S+$
                      type: string
                    command:
                      description: 'Replaces the image''s entrypoint. With `script`, the program that runs it: by default
                        the one on its #! line, or else sh. Never evaluated.'
                      items:
                        type: string
                      maxItems: 256
                      minItems: 1
                      type: array
                    args:
                      description: The program's arguments. An item may be exactly one expression, in which `input` is the
                        Task's input.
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
                          description: 'The question. May hold expressions, and one that gives an image or PDF file, or a
                            list of them, attaches it. Default: the input, as JSON unless it is a string; with `toolCalls`,
                            the objective.'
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
                            JSONObject for any JSON, or Text for nothing. The schema is always in the prompt too, and the
                            answer is always checked against it.'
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
                          description: The URL. Its path and query may hold expressions, whose values are percent-encoded.
                            Its host may not.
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
                            form or text. If it is one expression that gives a file from the input, the file's content is
                            sent.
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
                            description: Disk space to reserve on the node, as a request for ephemeral-storage. It is not
                              a limit.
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
                      description: 'Gives each attempt a TaskReport for checkpoints, progress, usage and outputs up to 200
                        KiB. Default: true for `python`, `llm`, `http` and `mcp`, else false.'
                      type: boolean
                  type: object
                  x-kubernetes-validations:
                  - messageExpression: '!(has(dyn(self).image) || has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http)
                      || has(dyn(self).mcp)) ? "set image, python, llm, http or mcp" : !((has(dyn(self).python) ? 1 : 0) +
                      (has(dyn(self).llm) ? 1 : 0) + (has(dyn(self).http) ? 1 : 0) + (has(dyn(self).mcp) ? 1 : 0) <= 1) ?
                      "set only one of python, llm, http and mcp" : !(!(has(dyn(self).command) && (has(dyn(self).python) ||
                      has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) ? "command does not apply with python,
                      llm, http or mcp; remove one" : !(!(has(dyn(self).args) && (has(dyn(self).python) || has(dyn(self).llm)
                      || has(dyn(self).http) || has(dyn(self).mcp)))) ? "args does not apply with python, llm, http or mcp;
                      remove one" : !(!(has(dyn(self).script) && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http)
                      || has(dyn(self).mcp)))) ? "script does not apply with python, llm, http or mcp; remove one" : !(!(has(dyn(self).outputFormat)
                      && (has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) ? "outputFormat does not apply
                      with llm, http or mcp; remove one" : !(!(has(dyn(self).outputFiles) && (has(dyn(self).python) || has(dyn(self).llm)
                      || has(dyn(self).http) || has(dyn(self).mcp)))) ? "outputFiles does not apply with python, llm, http
                      or mcp; remove one" : !(!has(dyn(self).requirements) || has(dyn(self).python) || has(dyn(self).mcp))
                      ? "requirements applies only with python or mcp" : !(!(has(dyn(self).requirements) && (has(dyn(self).image))))
                      ? "requirements does not apply with image; remove one" : '''''
                    optionalOldSelf: true
                    rule: '(oldSelf.hasValue() && self == oldSelf.value()) || (has(dyn(self).image) || has(dyn(self).python)
                      || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)) && ((has(dyn(self).python) ? 1 :
                      0) + (has(dyn(self).llm) ? 1 : 0) + (has(dyn(self).http) ? 1 : 0) + (has(dyn(self).mcp) ? 1 : 0) <=
                      1) && (!(has(dyn(self).command) && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http)
                      || has(dyn(self).mcp)))) && (!(has(dyn(self).args) && (has(dyn(self).python) || has(dyn(self).llm) ||
                      has(dyn(self).http) || has(dyn(self).mcp)))) && (!(has(dyn(self).script) && (has(dyn(self).python) ||
                      has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) && (!(has(dyn(self).outputFormat)
                      && (has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) && (!(has(dyn(self).outputFiles)
                      && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) && (!has(dyn(self).requirements)
                      || has(dyn(self).python) || has(dyn(self).mcp)) && (!(has(dyn(self).requirements) && (has(dyn(self).image))))'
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
                  description: How long to wait for a missing Worker, a refused create or a pod that cannot start. Default
                    10m.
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
                  description: Checks on the output, by rules, a validator and people. No other step sees the output until
                    all allow it.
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
                      description: 'A Worker to ask second. It gets {input, output}, and returns {verdict: Allow | Block |
                        Revise, reasons}.'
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
                  description: Within the namespace, a Worker runs once for each key. Other Tasks with that key reuse the
                    result.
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
                          description: The maximum number of tokens, as workers report them. Attempts that are running can
                            overshoot it.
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
                      description: Further attempts for the planner and for each call. An atMostOnce Worker that may have
                        started gets none.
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
                    rule: '(has(dyn(self).for) ? 1 : 0) + (has(dyn(self).until) ? 1 : 0) + (has(dyn(self).signal) ? 1 : 0)
                      == 1'
                input:
                  description: What the worker is handed; default {}. Expressions in it are not evaluated.
                  nullable: true
                  x-kubernetes-preserve-unknown-fields: true
                checkpoint:
                  description: The checkpoint that the first attempt is handed. Only a Workflow sets it, when it resumes a
                    step.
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
                  || has(dyn(self).run) || has(dyn(self).supervise) || has(dyn(self).template) || has(dyn(self).wait)) &&
                  has(dyn(self).approval))) ? "set exactly one of worker, run, supervise, template and wait, or approval alone"
                  : !(!has(dyn(self).startTimeout) || has(dyn(self).worker) || has(dyn(self).run)) ? "startTimeout applies
                  only with worker or run" : !(!has(dyn(self).retry) || has(dyn(self).worker) || has(dyn(self).run)) ? "retry
                  applies only with worker or run" : !(!has(dyn(self).fallback) || has(dyn(self).worker) || has(dyn(self).run))
                  ? "fallback applies only with worker or run" : !(!has(dyn(self).outputSchema) || has(dyn(self).worker) ||
                  has(dyn(self).run)) ? "outputSchema applies only with worker or run" : !(!has(dyn(self).validate) || has(dyn(self).worker)
                  || has(dyn(self).run)) ? "validate applies only with worker or run" : !(!has(dyn(self).idempotencyKey) ||
                  has(dyn(self).worker) || has(dyn(self).run)) ? "idempotencyKey applies only with worker or run" : !(!has(dyn(self).timeout)
                  || has(dyn(self).worker) || has(dyn(self).run) || has(dyn(self).supervise) || has(dyn(self).wait)) ? "timeout
                  applies only with worker, run, supervise or wait" : !(!has(dyn(self).escalate) || has(dyn(self).worker)
                  || has(dyn(self).run) || has(dyn(self).supervise)) ? "escalate applies only with worker, run or supervise"
                  : !(!has(dyn(self).idempotencyTTL) || has(dyn(self).idempotencyKey)) ? "idempotencyTTL applies only with
                  idempotencyKey" : !(!(has(dyn(self).approval) && (has(dyn(self).supervise) || has(dyn(self).template) ||
                  has(dyn(self).wait)))) ? "approval does not apply with supervise, template or wait; remove one" : '''''
                optionalOldSelf: true
                rule: '(oldSelf.hasValue() && self == oldSelf.value()) || ((has(dyn(self).worker) ? 1 : 0) + (has(dyn(self).run)
                  ? 1 : 0) + (has(dyn(self).supervise) ? 1 : 0) + (has(dyn(self).template) ? 1 : 0) + (has(dyn(self).wait)
                  ? 1 : 0) == 1 || (!(has(dyn(self).worker) || has(dyn(self).run) || has(dyn(self).supervise) || has(dyn(self).template)
                  || has(dyn(self).wait)) && has(dyn(self).approval))) && (!has(dyn(self).startTimeout) || has(dyn(self).worker)
                  || has(dyn(self).run)) && (!has(dyn(self).retry) || has(dyn(self).worker) || has(dyn(self).run)) && (!has(dyn(self).fallback)
                  || has(dyn(self).worker) || has(dyn(self).run)) && (!has(dyn(self).outputSchema) || has(dyn(self).worker)
                  || has(dyn(self).run)) && (!has(dyn(self).validate) || has(dyn(self).worker) || has(dyn(self).run)) && (!has(dyn(self).idempotencyKey)
                  || has(dyn(self).worker) || has(dyn(self).run)) && (!has(dyn(self).timeout) || has(dyn(self).worker) ||
                  has(dyn(self).run) || has(dyn(self).supervise) || has(dyn(self).wait)) && (!has(dyn(self).escalate) || has(dyn(self).worker)
                  || has(dyn(self).run) || has(dyn(self).supervise)) && (!has(dyn(self).idempotencyTTL) || has(dyn(self).idempotencyKey))
                  && (!(has(dyn(self).approval) && (has(dyn(self).supervise) || has(dyn(self).template) || has(dyn(self).wait))))'
              - messageExpression: '!(has(dyn(self).worker) == has(dyn(oldSelf).worker) && (!has(dyn(self).worker) || dyn(self).worker
                  == dyn(oldSelf).worker)) ? "worker cannot be changed: only suspend and cancel can; create a new Task" :
                  !(has(dyn(self).run) == has(dyn(oldSelf).run) && (!has(dyn(self).run) || dyn(self).run == dyn(oldSelf).run))
                  ? "run cannot be changed: only suspend and cancel can; create a new Task" : !(has(dyn(self).timeout) ==
                  has(dyn(oldSelf).timeout) && (!has(dyn(self).timeout) || dyn(self).timeout == dyn(oldSelf).timeout)) ? "timeout
                  cannot be changed: only suspend and cancel can; create a new Task" : !(has(dyn(self).retry) == has(dyn(oldSelf).retry)
                  && (!has(dyn(self).retry) || dyn(self).retry == dyn(oldSelf).retry)) ? "retry cannot be changed: only suspend
                  and cancel can; create a new Task" : !(has(dyn(self).startTimeout) == has(dyn(oldSelf).startTimeout) &&
                  (!has(dyn(self).startTimeout) || dyn(self).startTimeout == dyn(oldSelf).startTimeout)) ? "startTimeout cannot
                  be changed: only suspend and cancel can; create a new Task" : !(has(dyn(self).fallback) == has(dyn(oldSelf).fallback)
                  && (!has(dyn(self).fallback) || dyn(self).fallback == dyn(oldSelf).fallback)) ? "fallback cannot be changed:
                  only suspend and cancel can; create a new Task" : !(has(dyn(self).outputSchema) == has(dyn(oldSelf).outputSchema)
                  && (!has(dyn(self).outputSchema) || dyn(self).outputSchema == dyn(oldSelf).outputSchema)) ? "outputSchema
                  cannot be changed: only suspend and cancel can; create a new Task" : !(has(dyn(self).validate) == has(dyn(oldSelf).validate)
                  && (!has(dyn(self).validate) || dyn(self).validate == dyn(oldSelf).validate)) ? "validate cannot be changed:
                  only suspend and cancel can; create a new Task" : !(has(dyn(self).approval) == has(dyn(oldSelf).approval)
                  && (!has(dyn(self).approval) || dyn(self).approval == dyn(oldSelf).approval)) ? "approval cannot be changed:
                  only suspend and cancel can; create a new Task" : !(has(dyn(self).escalate) == has(dyn(oldSelf).escalate)
                  && (!has(dyn(self).escalate) || dyn(self).escalate == dyn(oldSelf).escalate)) ? "escalate cannot be changed:
                  only suspend and cancel can; create a new Task" : !(has(dyn(self).idempotencyKey) == has(dyn(oldSelf).idempotencyKey)
                  && (!has(dyn(self).idempotencyKey) || dyn(self).idempotencyKey == dyn(oldSelf).idempotencyKey)) ? "idempotencyKey
                  cannot be changed: only suspend and cancel can; create a new Task" : !(has(dyn(self).idempotencyTTL) ==
                  has(dyn(oldSelf).idempotencyTTL) && (!has(dyn(self).idempotencyTTL) || dyn(self).idempotencyTTL == dyn(oldSelf).idempotencyTTL))
                  ? "idempotencyTTL cannot be changed: only suspend and cancel can; create a new Task" : !(has(dyn(self).supervise)
                  == has(dyn(oldSelf).supervise) && (!has(dyn(self).supervise) || dyn(self).supervise == dyn(oldSelf).supervise))
                  ? "supervise cannot be changed: only suspend and cancel can; create a new Task" : !(has(dyn(self).template)
                  == has(dyn(oldSelf).template) && (!has(dyn(self).template) || dyn(self).template == dyn(oldSelf).template))
                  ? "template cannot be changed: only suspend and cancel can; create a new Task" : !(has(dyn(self).wait) ==
                  has(dyn(oldSelf).wait) && (!has(dyn(self).wait) || dyn(self).wait == dyn(oldSelf).wait)) ? "wait cannot
                  be changed: only suspend and cancel can; create a new Task" : !(has(dyn(self).input) == has(dyn(oldSelf).input)
                  && (!has(dyn(self).input) || dyn(self).input == dyn(oldSelf).input)) ? "input cannot be changed: only suspend
                  and cancel can; create a new Task" : !(has(dyn(self).checkpoint) == has(dyn(oldSelf).checkpoint) && (!has(dyn(self).checkpoint)
                  || dyn(self).checkpoint == dyn(oldSelf).checkpoint)) ? "checkpoint cannot be changed: only suspend and cancel
                  can; create a new Task" : !(has(dyn(self).scope) == has(dyn(oldSelf).scope) && (!has(dyn(self).scope) ||
                  dyn(self).scope == dyn(oldSelf).scope)) ? "scope cannot be changed: only suspend and cancel can; create
                  a new Task" : '''''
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
                  && (has(dyn(self).idempotencyKey) == has(dyn(oldSelf).idempotencyKey) && (!has(dyn(self).idempotencyKey)
                  || dyn(self).idempotencyKey == dyn(oldSelf).idempotencyKey)) && (has(dyn(self).idempotencyTTL) == has(dyn(oldSelf).idempotencyTTL)
                  && (!has(dyn(self).idempotencyTTL) || dyn(self).idempotencyTTL == dyn(oldSelf).idempotencyTTL)) && (has(dyn(self).supervise)
                  == has(dyn(oldSelf).supervise) && (!has(dyn(self).supervise) || dyn(self).supervise == dyn(oldSelf).supervise))
                  && (has(dyn(self).template) == has(dyn(oldSelf).template) && (!has(dyn(self).template) || dyn(self).template
                  == dyn(oldSelf).template)) && (has(dyn(self).wait) == has(dyn(oldSelf).wait) && (!has(dyn(self).wait) ||
                  dyn(self).wait == dyn(oldSelf).wait)) && (has(dyn(self).input) == has(dyn(oldSelf).input) && (!has(dyn(self).input)
                  || dyn(self).input == dyn(oldSelf).input)) && (has(dyn(self).checkpoint) == has(dyn(oldSelf).checkpoint)
                  && (!has(dyn(self).checkpoint) || dyn(self).checkpoint == dyn(oldSelf).checkpoint)) && (has(dyn(self).scope)
                  == has(dyn(oldSelf).scope) && (!has(dyn(self).scope) || dyn(self).scope == dyn(oldSelf).scope))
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
                        description: Ready (succeeded), Reconciling (under way), Stalled (failed or cancelled) or Finished
                          (any ending).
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
                      description: Attempts under a cost budget that called a model with no price, and so added nothing to
                        `cost`.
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
                      description: The UID under which the object was allowed to go on. While this is not its present UID,
                        it is held.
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
                          description: The architecture that the packages are for, like amd64. The Task's pods run only on
                            such nodes.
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
                      description: The numbers of the subtasks for which the supervisor has stopped, because their outcome
                        is unknown or lost.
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
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    name: workers.reeve.dev
  spec:
    group: reeve.dev
    scope: Namespaced
    names:
      kind: Worker
      plural: workers
      singular: worker
      shortNames:
      - rworker
      categories:
      - reeve
    versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
      - name: Ready
        type: string
        jsonPath: .status.conditions[?(@.type=="Ready")].status
      - name: Image
        type: string
        jsonPath: .spec.run.image
      - name: Reason
        type: string
        jsonPath: .status.reason
      - name: Age
        type: date
        jsonPath: .metadata.creationTimestamp
      - name: Standby
        type: integer
        jsonPath: .status.standby.ready
        priority: 1
      - name: Description
        type: string
        jsonPath: .spec.description
        priority: 1
      - name: Message
        type: string
        jsonPath: .status.message
        priority: 1
      schema:
        openAPIV3Schema:
          description: A named program with its schemas and privileges, which steps and Tasks in its namespace can call.
          properties:
            spec:
              description: The program and its contract.
              properties:
                description:
                  description: What the Worker does, for those who call it.
                  maxLength: 4096
                  type: string
                run:
                  description: The program.
                  properties:
                    image:
                      description: The container image. With `python`, `llm`, `http` or `mcp` it replaces the shipped one,
                        and must have the worker SDK.
                      maxLength: 512
                      pattern: ^\S+$
                      type: string
                    command:
                      description: 'Replaces the image''s entrypoint. With `script`, the program that runs it: by default
                        the one on its #! line, or else sh. Never evaluated.'
                      items:
                        type: string
                      maxItems: 256
                      minItems: 1
                      type: array
                    args:
                      description: The program's arguments. An item may be exactly one expression, in which `input` is the
                        Task's input.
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
                          description: 'The question. May hold expressions, and one that gives an image or PDF file, or a
                            list of them, attaches it. Default: the input, as JSON unless it is a string; with `toolCalls`,
                            the objective.'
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
                            JSONObject for any JSON, or Text for nothing. The schema is always in the prompt too, and the
                            answer is always checked against it.'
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
                          description: The URL. Its path and query may hold expressions, whose values are percent-encoded.
                            Its host may not.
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
                            form or text. If it is one expression that gives a file from the input, the file's content is
                            sent.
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
                            description: Disk space to reserve on the node, as a request for ephemeral-storage. It is not
                              a limit.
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
                      description: 'Gives each attempt a TaskReport for checkpoints, progress, usage and outputs up to 200
                        KiB. Default: true for `python`, `llm`, `http` and `mcp`, else false.'
                      type: boolean
                  type: object
                  x-kubernetes-validations:
                  - messageExpression: '!(has(dyn(self).image) || has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http)
                      || has(dyn(self).mcp)) ? "set image, python, llm, http or mcp" : !((has(dyn(self).python) ? 1 : 0) +
                      (has(dyn(self).llm) ? 1 : 0) + (has(dyn(self).http) ? 1 : 0) + (has(dyn(self).mcp) ? 1 : 0) <= 1) ?
                      "set only one of python, llm, http and mcp" : !(!(has(dyn(self).command) && (has(dyn(self).python) ||
                      has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) ? "command does not apply with python,
                      llm, http or mcp; remove one" : !(!(has(dyn(self).args) && (has(dyn(self).python) || has(dyn(self).llm)
                      || has(dyn(self).http) || has(dyn(self).mcp)))) ? "args does not apply with python, llm, http or mcp;
                      remove one" : !(!(has(dyn(self).script) && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http)
                      || has(dyn(self).mcp)))) ? "script does not apply with python, llm, http or mcp; remove one" : !(!(has(dyn(self).outputFormat)
                      && (has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) ? "outputFormat does not apply
                      with llm, http or mcp; remove one" : !(!(has(dyn(self).outputFiles) && (has(dyn(self).python) || has(dyn(self).llm)
                      || has(dyn(self).http) || has(dyn(self).mcp)))) ? "outputFiles does not apply with python, llm, http
                      or mcp; remove one" : !(!has(dyn(self).requirements) || has(dyn(self).python) || has(dyn(self).mcp))
                      ? "requirements applies only with python or mcp" : !(!(has(dyn(self).requirements) && (has(dyn(self).image))))
                      ? "requirements does not apply with image; remove one" : '''''
                    optionalOldSelf: true
                    rule: '(oldSelf.hasValue() && self == oldSelf.value()) || (has(dyn(self).image) || has(dyn(self).python)
                      || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)) && ((has(dyn(self).python) ? 1 :
                      0) + (has(dyn(self).llm) ? 1 : 0) + (has(dyn(self).http) ? 1 : 0) + (has(dyn(self).mcp) ? 1 : 0) <=
                      1) && (!(has(dyn(self).command) && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http)
                      || has(dyn(self).mcp)))) && (!(has(dyn(self).args) && (has(dyn(self).python) || has(dyn(self).llm) ||
                      has(dyn(self).http) || has(dyn(self).mcp)))) && (!(has(dyn(self).script) && (has(dyn(self).python) ||
                      has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) && (!(has(dyn(self).outputFormat)
                      && (has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) && (!(has(dyn(self).outputFiles)
                      && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) && (!has(dyn(self).requirements)
                      || has(dyn(self).python) || has(dyn(self).mcp)) && (!(has(dyn(self).requirements) && (has(dyn(self).image))))'
                inputSchema:
                  description: A JSON Schema for the input. A Task whose input does not match starts no pod.
                  additionalProperties:
                    nullable: true
                    x-kubernetes-preserve-unknown-fields: true
                  type: object
                  x-kubernetes-map-type: atomic
                outputSchema:
                  description: A JSON Schema for the output.
                  additionalProperties:
                    nullable: true
                    x-kubernetes-preserve-unknown-fields: true
                  type: object
                  x-kubernetes-map-type: atomic
                access:
                  description: What the Worker's pods may use. Each entry must be listed in the namespace's Role reeve-grants.
                  properties:
                    secrets:
                      description: Secrets, as variables or files.
                      items:
                        properties:
                          name:
                            description: The name of the Secret or ConfigMap, in the Worker's namespace.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          key:
                            description: The one key to pass to the worker. It is required with `env`; with `mountPath`, the
                              default is all keys.
                            maxLength: 253
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          env:
                            description: The environment variable that receives the key's value.
                            maxLength: 253
                            type: string
                          mountPath:
                            description: The folder in which each key is a file.
                            maxLength: 1024
                            pattern: ^/[^:]*$
                            type: string
                        required:
                        - name
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of env and mountPath
                          rule: '(has(dyn(self).env) ? 1 : 0) + (has(dyn(self).mountPath) ? 1 : 0) == 1'
                        - message: env applies only with key
                          rule: '!has(dyn(self).env) || has(dyn(self).key)'
                      maxItems: 24
                      type: array
                    configMaps:
                      description: ConfigMaps, as variables or files.
                      items:
                        properties:
                          name:
                            description: The name of the Secret or ConfigMap, in the Worker's namespace.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          key:
                            description: The one key to pass to the worker. It is required with `env`; with `mountPath`, the
                              default is all keys.
                            maxLength: 253
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          env:
                            description: The environment variable that receives the key's value.
                            maxLength: 253
                            type: string
                          mountPath:
                            description: The folder in which each key is a file.
                            maxLength: 1024
                            pattern: ^/[^:]*$
                            type: string
                        required:
                        - name
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of env and mountPath
                          rule: '(has(dyn(self).env) ? 1 : 0) + (has(dyn(self).mountPath) ? 1 : 0) == 1'
                        - message: env applies only with key
                          rule: '!has(dyn(self).env) || has(dyn(self).key)'
                      maxItems: 24
                      type: array
                    volumes:
                      description: PersistentVolumeClaims to mount.
                      items:
                        properties:
                          claim:
                            description: A PersistentVolumeClaim in the Worker's namespace.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          mountPath:
                            description: The path at which the volume is mounted.
                            maxLength: 1024
                            pattern: ^/[^:]*$
                            type: string
                          readOnly:
                            description: If true, the volume is mounted read-only. Default false.
                            type: boolean
                          subPath:
                            description: The folder of the volume to mount, in place of its root.
                            maxLength: 1024
                            type: string
                        required:
                        - claim
                        - mountPath
                        type: object
                      maxItems: 24
                      type: array
                    roles:
                      description: Existing Roles to bind to each attempt. With any Role, the pod gets a token and can reach
                        the API server.
                      items:
                        properties:
                          name:
                            description: The name of the object, in the Worker's namespace.
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      maxItems: 24
                      type: array
                    networks:
                      description: 'NetworkPolicies, each written by an admin to select the label network.reeve.dev/NAME:
                        "true".'
                      items:
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                      maxItems: 24
                      type: array
                    imagePullSecrets:
                      description: Secrets to pull the image with.
                      items:
                        properties:
                          name:
                            description: The name of the object, in the Worker's namespace.
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      maxItems: 24
                      type: array
                    serviceAccountAnnotations:
                      description: Annotations for each attempt's own ServiceAccount. For a cloud identity, use `serviceAccount`.
                      additionalProperties:
                        type: string
                      maxProperties: 24
                      type: object
                    serviceAccount:
                      description: An existing ServiceAccount for all attempts to run as, such as one that a cloud identity
                        is bound to.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                  type: object
                  x-kubernetes-validations:
                  - message: serviceAccount does not apply with roles; remove one
                    rule: '!(has(dyn(self).serviceAccount) && (has(dyn(self).roles)))'
                  - message: serviceAccount does not apply with serviceAccountAnnotations; remove one
                    rule: '!(has(dyn(self).serviceAccount) && (has(dyn(self).serviceAccountAnnotations)))'
                pod:
                  description: Where and how the Worker's pods run.
                  properties:
                    nodeSelector:
                      description: The pod's nodeSelector.
                      additionalProperties:
                        type: string
                      maxProperties: 24
                      type: object
                    tolerations:
                      description: The pod's tolerations.
                      items:
                        properties:
                          key:
                            description: The taint's key. If unset, all keys match.
                            type: string
                          operator:
                            description: Exists or Equal (default).
                            pattern: ^(Exists|Equal)$
                            type: string
                          value:
                            description: The taint's value.
                            type: string
                          effect:
                            description: The taint's effect. If unset, all effects match.
                            pattern: ^(NoSchedule|PreferNoSchedule|NoExecute)$
                            type: string
                          tolerationSeconds:
                            description: For NoExecute, how long the pod may stay.
                            type: integer
                        type: object
                      maxItems: 24
                      type: array
                    terminationGracePeriodSeconds:
                      description: How long a stopped worker has between SIGTERM and SIGKILL. Default 30.
                      maximum: 86400
                      minimum: 0
                      type: integer
                    runtimeClassName:
                      description: The pod's RuntimeClass, which needs a grant.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    priorityClassName:
                      description: The pod's PriorityClass, which needs a grant.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    labels:
                      description: Further labels for the pod. Each needs a grant.
                      additionalProperties:
                        type: string
                      maxProperties: 24
                      type: object
                    annotations:
                      description: Further annotations for the pod. Each needs a grant.
                      additionalProperties:
                        type: string
                      maxProperties: 24
                      type: object
                  type: object
                approval:
                  description: 'People who must approve every call: as a step, fallback, validator, tool, compensation or
                    standalone Task.'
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
                atMostOnce:
                  description: Never start another attempt after one that may have started, unless a person says so.
                  type: boolean
                idempotencyKey:
                  description: An expression over `input`. The Worker runs once for each key, whoever calls it; others reuse
                    the result.
                  maxLength: 1024
                  minLength: 1
                  type: string
                idempotencyTTL:
                  description: How long the result for the Worker's `idempotencyKey` is reused. Default 24h.
                  maxLength: 42
                  minLength: 1
                  type: string
                  x-kubernetes-validations:
                  - message: write a duration like 90s, 1h30m or 7d
                    rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                concurrency:
                  description: The maximum number of this Worker's attempts that run at once. The rest wait in order of arrival.
                  minimum: 1
                  type: integer
                standby:
                  description: How many pods to keep ready, each with all of `access`, so that a call need not wait for one
                    to start.
                  maximum: 50
                  minimum: 0
                  type: integer
              required:
              - run
              type: object
              x-kubernetes-validations:
              - message: idempotencyTTL applies only with idempotencyKey
                rule: '!has(dyn(self).idempotencyTTL) || has(dyn(self).idempotencyKey)'
              - message: standby applies only with run.python, run.llm, run.http or run.mcp
                rule: '!has(self.standby) || self.standby == 0 || has(self.run.python) || has(self.run.llm) || has(self.run.http)
                  || has(self.run.mcp)'
              - message: a standby pod gets its work through its report; remove standby or run.reports
                rule: '!has(self.standby) || self.standby == 0 || !has(self.run.reports) || self.run.reports'
              - message: standby does not apply with approval, atMostOnce or access.serviceAccount; remove one
                rule: '!has(self.standby) || self.standby == 0 || !has(self.approval) && !(has(self.atMostOnce) && self.atMostOnce)
                  && !(has(self.access) && has(self.access.serviceAccount))'
            status:
              description: Whether the Worker can be called.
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
                        description: Ready (succeeded), Reconciling (under way), Stalled (failed or cancelled) or Finished
                          (any ending).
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
                standby:
                  description: With spec.standby, the state of those pods.
                  properties:
                    ready:
                      description: How many pods wait for an assignment. This can be a few seconds old.
                      type: integer
                    message:
                      description: What keeps further pods from being ready.
                      type: string
                  type: object
              type: object
              x-kubernetes-map-type: atomic
              default: {}
          required:
          - spec
          type: object
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    name: workflowtemplates.reeve.dev
  spec:
    group: reeve.dev
    scope: Namespaced
    names:
      kind: WorkflowTemplate
      plural: workflowtemplates
      singular: workflowtemplate
      shortNames:
      - rtemplate
      categories:
      - reeve
    versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
      - name: Ready
        type: string
        jsonPath: .status.conditions[?(@.type=="Ready")].status
      - name: Next
        type: string
        jsonPath: .status.nextAt
      - name: Reason
        type: string
        jsonPath: .status.reason
      - name: Age
        type: date
        jsonPath: .metadata.creationTimestamp
      - name: Message
        type: string
        jsonPath: .status.message
        priority: 1
      schema:
        openAPIV3Schema:
          description: 'A reusable Workflow spec: run by a Workflow''s or a step''s `template`, by `reeve run`, or on a schedule.'
          properties:
            spec:
              description: A Workflow's spec without the controls. Its `input` holds defaults.
              properties:
                steps:
                  description: 'The steps, in any order: each runs once those that it depends on have ended.'
                  items:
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
                            description: The container image. With `python`, `llm`, `http` or `mcp` it replaces the shipped
                              one, and must have the worker SDK.
                            maxLength: 512
                            pattern: ^\S+$
                            type: string
                          command:
                            description: 'Replaces the image''s entrypoint. With `script`, the program that runs it: by default
                              the one on its #! line, or else sh. Never evaluated.'
                            items:
                              type: string
                            maxItems: 256
                            minItems: 1
                            type: array
                          args:
                            description: The program's arguments. An item may be exactly one expression, in which `input`
                              is the Task's input.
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
                            description: One model call. The answer follows the output schema; without a schema, the output
                              is {text}.
                            properties:
                              api:
                                description: OpenAI (default; also vLLM, llama.cpp and Ollama) or Anthropic. The key is read
                                  from LLM_API_KEY.
                                enum:
                                - OpenAI
                                - Anthropic
                                type: string
                              baseURL:
                                description: 'Where the server is, as the provider''s own SDK takes it. It may end in a query,
                                  like Azure''s ?api-version=. Default: the provider''s. Never evaluated.'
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
                                description: 'The question. May hold expressions, and one that gives an image or PDF file,
                                  or a list of them, attaches it. Default: the input, as JSON unless it is a string; with
                                  `toolCalls`, the objective.'
                                type: string
                              toolCalls:
                                description: 'For a supervisor''s planner: offer the Workers through the provider''s own tool
                                  calling, in one conversation.'
                                type: boolean
                              record:
                                description: Whether to store the exact request and reply, where the namespace has the file
                                  service. Default true.
                                type: boolean
                              maxTokens:
                                description: The longest answer; one that is cut off fails the attempt. Default 4096.
                                minimum: 1
                                type: integer
                              responseFormat:
                                description: 'What the server is asked to enforce when there is an output schema: JSONSchema
                                  (default), JSONObject for any JSON, or Text for nothing. The schema is always in the prompt
                                  too, and the answer is always checked against it.'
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
                                    description: 'What a million tokens of prompt cost when the provider reads them from its
                                      cache. Default: `input`.'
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
                                description: The URL. Its path and query may hold expressions, whose values are percent-encoded.
                                  Its host may not.
                                maxLength: 8192
                                type: string
                              query:
                                description: Parameters, which may hold expressions. A list repeats its parameter, and null
                                  leaves it out.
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
                                description: The request body, which may hold expressions. Sent as JSON, unless Content-Type
                                  says form or text. If it is one expression that gives a file from the input, the file's
                                  content is sent.
                                x-kubernetes-preserve-unknown-fields: true
                              saveAs:
                                description: Stores the response's body as a file with this name. The output's `body` is then
                                  that file.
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
                            description: One call to a tool of an MCP server. The output is the tool's structured result,
                              or else {text}.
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
                                description: A stdio server to start in the same container, from `requirements` or `image`.
                                  Never evaluated.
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
                            description: 'How to read $REEVE_OUTPUT: as JSON (default), or as Text less one final newline.
                              `python` always gives JSON.'
                            enum:
                            - JSON
                            - Text
                            type: string
                          outputFiles:
                            description: 'Files that the program writes, each at the path in $OUTPUT_<NAME>, and that become
                              these keys of the output: a File, a Directory, or a List with one value for each entry of a
                              directory, sorted by name.'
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
                                  description: Disk space to reserve on the node, as a request for ephemeral-storage. It is
                                    not a limit.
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
                            description: The size of /dev/shm. What is written there counts as memory, so this is added to
                              the default memory limit.
                            maxLength: 12
                            minLength: 1
                            type: string
                            x-kubernetes-validations:
                            - message: write a size like 512Mi or 2Gi
                              rule: self.matches(r'^[1-9][0-9]{0,5}(\.[0-9]{1,3})?([KMGT]i|[kMGT])$')
                          reports:
                            description: 'Gives each attempt a TaskReport for checkpoints, progress, usage and outputs up
                              to 200 KiB. Default: true for `python`, `llm`, `http` and `mcp`, else false.'
                            type: boolean
                        type: object
                        x-kubernetes-validations:
                        - messageExpression: '!(has(dyn(self).image) || has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http)
                            || has(dyn(self).mcp)) ? "set image, python, llm, http or mcp" : !((has(dyn(self).python) ? 1
                            : 0) + (has(dyn(self).llm) ? 1 : 0) + (has(dyn(self).http) ? 1 : 0) + (has(dyn(self).mcp) ? 1
                            : 0) <= 1) ? "set only one of python, llm, http and mcp" : !(!(has(dyn(self).command) && (has(dyn(self).python)
                            || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) ? "command does not apply
                            with python, llm, http or mcp; remove one" : !(!(has(dyn(self).args) && (has(dyn(self).python)
                            || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) ? "args does not apply with
                            python, llm, http or mcp; remove one" : !(!(has(dyn(self).script) && (has(dyn(self).python) ||
                            has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) ? "script does not apply with
                            python, llm, http or mcp; remove one" : !(!(has(dyn(self).outputFormat) && (has(dyn(self).llm)
                            || has(dyn(self).http) || has(dyn(self).mcp)))) ? "outputFormat does not apply with llm, http
                            or mcp; remove one" : !(!(has(dyn(self).outputFiles) && (has(dyn(self).python) || has(dyn(self).llm)
                            || has(dyn(self).http) || has(dyn(self).mcp)))) ? "outputFiles does not apply with python, llm,
                            http or mcp; remove one" : !(!has(dyn(self).requirements) || has(dyn(self).python) || has(dyn(self).mcp))
                            ? "requirements applies only with python or mcp" : !(!(has(dyn(self).requirements) && (has(dyn(self).image))))
                            ? "requirements does not apply with image; remove one" : '''''
                          optionalOldSelf: true
                          rule: '(oldSelf.hasValue() && self == oldSelf.value()) || (has(dyn(self).image) || has(dyn(self).python)
                            || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)) && ((has(dyn(self).python)
                            ? 1 : 0) + (has(dyn(self).llm) ? 1 : 0) + (has(dyn(self).http) ? 1 : 0) + (has(dyn(self).mcp)
                            ? 1 : 0) <= 1) && (!(has(dyn(self).command) && (has(dyn(self).python) || has(dyn(self).llm) ||
                            has(dyn(self).http) || has(dyn(self).mcp)))) && (!(has(dyn(self).args) && (has(dyn(self).python)
                            || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) && (!(has(dyn(self).script)
                            && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp))))
                            && (!(has(dyn(self).outputFormat) && (has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp))))
                            && (!(has(dyn(self).outputFiles) && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http)
                            || has(dyn(self).mcp)))) && (!has(dyn(self).requirements) || has(dyn(self).python) || has(dyn(self).mcp))
                            && (!(has(dyn(self).requirements) && (has(dyn(self).image))))'
                      timeout:
                        description: The time limit for one attempt, from its container's start. Default 1h, but none for
                          a `wait`.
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
                        description: How long to wait for a missing Worker, a refused create or a pod that cannot start. Default
                          10m.
                        maxLength: 42
                        minLength: 1
                        type: string
                        x-kubernetes-validations:
                        - message: write a duration like 90s, 1h30m or 7d
                          rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                      fallback:
                        description: Workers to try in order when the previous one has failed for good. Each gets the full
                          `retry`.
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
                        description: Checks on the output, by rules, a validator and people. No other step sees the output
                          until all allow it.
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
                            description: 'A Worker to ask second. It gets {input, output}, and returns {verdict: Allow | Block
                              | Revise, reasons}.'
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          approval:
                            description: The people who must approve the output. They are asked last.
                            properties:
                              users:
                                description: The users who may decide, by their Kubernetes user names, or as sso:NAME for
                                  the web server's.
                                items:
                                  maxLength: 512
                                  minLength: 1
                                  type: string
                                maxItems: 64
                                minItems: 1
                                type: array
                              groups:
                                description: Groups whose members may decide. A ServiceAccount counts only if it is named
                                  in `users`.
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
                                description: How long to wait for a decision before failing with ApprovalExpired. Default
                                  7d.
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
                            description: How many times Revise may run the worker again, with the reasons and its last output.
                              Default 0.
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
                        description: People who must approve the worker's exact input first. A step with only `approval` just
                          waits for them.
                        properties:
                          users:
                            description: The users who may decide, by their Kubernetes user names, or as sso:NAME for the
                              web server's.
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
                            description: The users who may decide, by their Kubernetes user names, or as sso:NAME for the
                              web server's.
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
                        description: Within the namespace, a Worker runs once for each key. Other Tasks with that key reuse
                          the result.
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
                            description: The most times that the planner is asked, until a resume or an edit. The last round's
                              calls do not run.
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
                                description: The maximum number of attempts, including failed and superseded ones. It is never
                                  exceeded.
                                minimum: 0
                                type: integer
                              tokens:
                                description: The maximum number of tokens, as workers report them. Attempts that are running
                                  can overshoot it.
                                minimum: 0
                                type: integer
                              cost:
                                description: The maximum cost that workers report, as a decimal number in quotes. Running
                                  attempts can overshoot it.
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
                            description: Further attempts for the planner and for each call. An atMostOnce Worker that may
                              have started gets none.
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
                        description: A WorkflowTemplate to run as a child Workflow, whose output is the result. Not for a
                          standalone Task.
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
                          rule: '(has(dyn(self).for) ? 1 : 0) + (has(dyn(self).until) ? 1 : 0) + (has(dyn(self).signal) ?
                            1 : 0) == 1'
                      name:
                        description: A DNS label. Expressions reach step fetch-docs as steps.fetch_docs or steps['fetch-docs'].
                        maxLength: 63
                        minLength: 1
                        type: string
                        x-kubernetes-validations:
                        - message: use at most 63 lower-case letters, digits and inner hyphens
                          rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')
                      input:
                        description: What the worker is handed; default {}. Any string in it may hold <% CEL %> expressions.
                        x-kubernetes-preserve-unknown-fields: true
                      needs:
                        description: Steps to run after, beyond those that expressions name. When one of them changes, this
                          step runs again.
                        items:
                          maxLength: 63
                          type: string
                        maxItems: 500
                        type: array
                      when:
                        description: A boolean, or an expression that gives one. If false the step is skipped. Tested after
                          `join`.
                        x-kubernetes-preserve-unknown-fields: true
                      join:
                        description: 'How many of the steps that it needs or reads the output of must succeed: All (default),
                          Any (one) or Always (none; the default for `aggregate` and in `finally`). Otherwise it is skipped.'
                        enum:
                        - All
                        - Any
                        - Always
                        type: string
                      optional:
                        description: If true, a failure other than a spent budget does not fail the workflow. A failed `forEach`
                          item gives null.
                        type: boolean
                      forEach:
                        description: A list, or an expression that gives one. Each item is its own Task; `input` sees `item`
                          and `index`.
                        x-kubernetes-preserve-unknown-fields: true
                      batchSize:
                        description: Makes `item` a list of up to this many `forEach` items. Each batch must return a list
                          of the same length.
                        minimum: 1
                        type: integer
                      parallelism:
                        description: The most `forEach` items, or batches, that run at once.
                        maximum: 10000
                        minimum: 1
                        type: integer
                      repeat:
                        description: Runs the program or template again and again, until a condition holds. Expressions see
                          `iteration`.
                        properties:
                          until:
                            description: An expression that ends the loop when it is true. `output` and `iteration` are those
                              of the turn that ended.
                            x-kubernetes-preserve-unknown-fields: true
                          input:
                            description: Laid over the step's input in each turn but the first. `output` is that of the turn
                              before.
                            x-kubernetes-preserve-unknown-fields: true
                          every:
                            description: The pause between the end of one turn and the start of the next. Default none.
                            maxLength: 42
                            minLength: 1
                            type: string
                            x-kubernetes-validations:
                            - message: write a duration like 90s, 1h30m or 7d
                              rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                          limit:
                            description: The most turns. If `until` is still false after the last, the step fails as RepeatLimitReached.
                            maximum: 10000
                            minimum: 1
                            type: integer
                        required:
                        - until
                        - limit
                        type: object
                      compensate:
                        description: Undoes the step, or each item, when the workflow fails or is cancelled.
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
                                description: The container image. With `python`, `llm`, `http` or `mcp` it replaces the shipped
                                  one, and must have the worker SDK.
                                maxLength: 512
                                pattern: ^\S+$
                                type: string
                              command:
                                description: 'Replaces the image''s entrypoint. With `script`, the program that runs it: by
                                  default the one on its #! line, or else sh. Never evaluated.'
                                items:
                                  type: string
                                maxItems: 256
                                minItems: 1
                                type: array
                              args:
                                description: The program's arguments. An item may be exactly one expression, in which `input`
                                  is the Task's input.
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
                                description: Packages for `python` to import, like pandas==2.3.*, or that have the server
                                  of `mcp.command`. They are installed once, as wheels from the namespace's package index.
                                  Not with `image`.
                                items:
                                  maxLength: 200
                                  pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*(\[[A-Za-z0-9._, -]+\])?( *(===?|~=|!=|<=?|>=?) *[A-Za-z0-9.*+!]+(
                                    *, *(===?|~=|!=|<=?|>=?) *[A-Za-z0-9.*+!]+)*)?$
                                  type: string
                                maxItems: 128
                                minItems: 1
                                type: array
                              llm:
                                description: One model call. The answer follows the output schema; without a schema, the output
                                  is {text}.
                                properties:
                                  api:
                                    description: OpenAI (default; also vLLM, llama.cpp and Ollama) or Anthropic. The key is
                                      read from LLM_API_KEY.
                                    enum:
                                    - OpenAI
                                    - Anthropic
                                    type: string
                                  baseURL:
                                    description: 'Where the server is, as the provider''s own SDK takes it. It may end in
                                      a query, like Azure''s ?api-version=. Default: the provider''s. Never evaluated.'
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
                                    description: 'The question. May hold expressions, and one that gives an image or PDF file,
                                      or a list of them, attaches it. Default: the input, as JSON unless it is a string; with
                                      `toolCalls`, the objective.'
                                    type: string
                                  toolCalls:
                                    description: 'For a supervisor''s planner: offer the Workers through the provider''s own
                                      tool calling, in one conversation.'
                                    type: boolean
                                  record:
                                    description: Whether to store the exact request and reply, where the namespace has the
                                      file service. Default true.
                                    type: boolean
                                  maxTokens:
                                    description: The longest answer; one that is cut off fails the attempt. Default 4096.
                                    minimum: 1
                                    type: integer
                                  responseFormat:
                                    description: 'What the server is asked to enforce when there is an output schema: JSONSchema
                                      (default), JSONObject for any JSON, or Text for nothing. The schema is always in the
                                      prompt too, and the answer is always checked against it.'
                                    enum:
                                    - JSONSchema
                                    - JSONObject
                                    - Text
                                    type: string
                                  temperature:
                                    description: The sampling temperature. It is sent only if set, since some models refuse
                                      it.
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
                                        description: 'What a million tokens of prompt cost when the provider reads them from
                                          its cache. Default: `input`.'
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
                                    description: The URL. Its path and query may hold expressions, whose values are percent-encoded.
                                      Its host may not.
                                    maxLength: 8192
                                    type: string
                                  query:
                                    description: Parameters, which may hold expressions. A list repeats its parameter, and
                                      null leaves it out.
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
                                          description: 'The variable that holds its value: the `env` of one of the Worker''s
                                            access.secrets.'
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
                                    description: The request body, which may hold expressions. Sent as JSON, unless Content-Type
                                      says form or text. If it is one expression that gives a file from the input, the file's
                                      content is sent.
                                    x-kubernetes-preserve-unknown-fields: true
                                  saveAs:
                                    description: Stores the response's body as a file with this name. The output's `body`
                                      is then that file.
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
                                description: One call to a tool of an MCP server. The output is the tool's structured result,
                                  or else {text}.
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
                                    description: A stdio server to start in the same container, from `requirements` or `image`.
                                      Never evaluated.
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
                                    description: 'The tool''s arguments, which may hold expressions and must give an object.
                                      Default: the Task''s input.'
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
                                          description: 'The variable that holds its value: the `env` of one of the Worker''s
                                            access.secrets.'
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
                                    description: The time limit for starting or reaching the server, and the call. Default
                                      5m.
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
                                    description: 'As on a container. Default: 512Mi of memory, or the request if there is
                                      one.'
                                    additionalProperties:
                                      pattern: ^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+))([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                                      x-kubernetes-int-or-string: true
                                    maxProperties: 16
                                    type: object
                                type: object
                                x-kubernetes-validations:
                                - message: 'remove limits.ephemeral-storage: a worker evicted for it can look like one that
                                    succeeded'
                                  rule: '!has(self.limits) || !(''ephemeral-storage'' in self.limits)'
                              outputFormat:
                                description: 'How to read $REEVE_OUTPUT: as JSON (default), or as Text less one final newline.
                                  `python` always gives JSON.'
                                enum:
                                - JSON
                                - Text
                                type: string
                              outputFiles:
                                description: 'Files that the program writes, each at the path in $OUTPUT_<NAME>, and that
                                  become these keys of the output: a File, a Directory, or a List with one value for each
                                  entry of a directory, sorted by name.'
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
                                      description: Where the folder is mounted. With /tmp, that folder is on disk and not
                                        in memory.
                                      maxLength: 1024
                                      pattern: ^/[^:]*$
                                      type: string
                                    size:
                                      description: Disk space to reserve on the node, as a request for ephemeral-storage.
                                        It is not a limit.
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
                                description: The size of /dev/shm. What is written there counts as memory, so this is added
                                  to the default memory limit.
                                maxLength: 12
                                minLength: 1
                                type: string
                                x-kubernetes-validations:
                                - message: write a size like 512Mi or 2Gi
                                  rule: self.matches(r'^[1-9][0-9]{0,5}(\.[0-9]{1,3})?([KMGT]i|[kMGT])$')
                              reports:
                                description: 'Gives each attempt a TaskReport for checkpoints, progress, usage and outputs
                                  up to 200 KiB. Default: true for `python`, `llm`, `http` and `mcp`, else false.'
                                type: boolean
                            type: object
                            x-kubernetes-validations:
                            - messageExpression: '!(has(dyn(self).image) || has(dyn(self).python) || has(dyn(self).llm) ||
                                has(dyn(self).http) || has(dyn(self).mcp)) ? "set image, python, llm, http or mcp" : !((has(dyn(self).python)
                                ? 1 : 0) + (has(dyn(self).llm) ? 1 : 0) + (has(dyn(self).http) ? 1 : 0) + (has(dyn(self).mcp)
                                ? 1 : 0) <= 1) ? "set only one of python, llm, http and mcp" : !(!(has(dyn(self).command)
                                && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp))))
                                ? "command does not apply with python, llm, http or mcp; remove one" : !(!(has(dyn(self).args)
                                && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp))))
                                ? "args does not apply with python, llm, http or mcp; remove one" : !(!(has(dyn(self).script)
                                && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp))))
                                ? "script does not apply with python, llm, http or mcp; remove one" : !(!(has(dyn(self).outputFormat)
                                && (has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) ? "outputFormat does
                                not apply with llm, http or mcp; remove one" : !(!(has(dyn(self).outputFiles) && (has(dyn(self).python)
                                || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) ? "outputFiles does
                                not apply with python, llm, http or mcp; remove one" : !(!has(dyn(self).requirements) || has(dyn(self).python)
                                || has(dyn(self).mcp)) ? "requirements applies only with python or mcp" : !(!(has(dyn(self).requirements)
                                && (has(dyn(self).image)))) ? "requirements does not apply with image; remove one" : '''''
                              optionalOldSelf: true
                              rule: '(oldSelf.hasValue() && self == oldSelf.value()) || (has(dyn(self).image) || has(dyn(self).python)
                                || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)) && ((has(dyn(self).python)
                                ? 1 : 0) + (has(dyn(self).llm) ? 1 : 0) + (has(dyn(self).http) ? 1 : 0) + (has(dyn(self).mcp)
                                ? 1 : 0) <= 1) && (!(has(dyn(self).command) && (has(dyn(self).python) || has(dyn(self).llm)
                                || has(dyn(self).http) || has(dyn(self).mcp)))) && (!(has(dyn(self).args) && (has(dyn(self).python)
                                || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) && (!(has(dyn(self).script)
                                && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp))))
                                && (!(has(dyn(self).outputFormat) && (has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp))))
                                && (!(has(dyn(self).outputFiles) && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http)
                                || has(dyn(self).mcp)))) && (!has(dyn(self).requirements) || has(dyn(self).python) || has(dyn(self).mcp))
                                && (!(has(dyn(self).requirements) && (has(dyn(self).image))))'
                          timeout:
                            description: The time limit for one attempt, from its container's start. Default 1h, but none
                              for a `wait`.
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
                          input:
                            description: The compensation's input. In expressions, `output` is the step's output, or null
                              if that is not known.
                            x-kubernetes-preserve-unknown-fields: true
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of worker and run
                          rule: '(has(dyn(self).worker) ? 1 : 0) + (has(dyn(self).run) ? 1 : 0) == 1'
                      route:
                        description: Chooses a label by rules, with no pod. Gives {label}.
                        properties:
                          rules:
                            description: The rules, in order. The first whose `when` is true is chosen.
                            items:
                              properties:
                                label:
                                  description: The step's output, as {label}, if this rule is chosen.
                                  maxLength: 63
                                  minLength: 1
                                  type: string
                                when:
                                  description: An expression that gives true or false.
                                  x-kubernetes-preserve-unknown-fields: true
                              required:
                              - label
                              - when
                              type: object
                            maxItems: 64
                            type: array
                          default:
                            description: The label if no rule is chosen.
                            type: string
                            minLength: 1
                            maxLength: 63
                        required:
                        - rules
                        - default
                        type: object
                      aggregate:
                        description: Merges other steps' outputs, with no pod. Gives {result, missing, conflicts}.
                        properties:
                          from:
                            description: The steps to merge, in this order. A forEach step counts item by item; skipped steps
                              are left out.
                            items:
                              maxLength: 63
                              type: string
                            maxItems: 500
                            minItems: 1
                            type: array
                          mode:
                            description: Strict (default) fails if a source did. BestEffort, whose sources must be optional,
                              lists it in `missing`.
                            enum:
                            - Strict
                            - BestEffort
                            type: string
                          minSuccess:
                            description: For BestEffort, the fewest sources that must succeed. Default 1.
                            minimum: 0
                            type: integer
                          merge:
                            description: List (default), Concat (of lists or strings), Object (a deep merge) or Vote (the
                              most common value).
                            enum:
                            - List
                            - Concat
                            - Object
                            - Vote
                            type: string
                          onConflict:
                            description: 'For two values of one key, or a tied vote: Fail (default), First or Last.'
                            enum:
                            - Fail
                            - First
                            - Last
                            type: string
                        required:
                        - from
                        type: object
                        x-kubernetes-validations:
                        - message: 'minSuccess applies only with mode: BestEffort'
                          rule: '!has(self.minSuccess) || (has(self.mode) && self.mode == ''BestEffort'')'
                        - message: 'onConflict applies only with merge: Object or Vote'
                          rule: '!has(self.onConflict) || (has(self.merge) && self.merge in [''Object'', ''Vote''])'
                    required:
                    - name
                    type: object
                    x-kubernetes-map-type: atomic
                    x-kubernetes-validations:
                    - messageExpression: '!((has(dyn(self).worker) ? 1 : 0) + (has(dyn(self).run) ? 1 : 0) + (has(dyn(self).route)
                        ? 1 : 0) + (has(dyn(self).aggregate) ? 1 : 0) + (has(dyn(self).supervise) ? 1 : 0) + (has(dyn(self).template)
                        ? 1 : 0) + (has(dyn(self).wait) ? 1 : 0) == 1 || (!(has(dyn(self).worker) || has(dyn(self).run) ||
                        has(dyn(self).route) || has(dyn(self).aggregate) || has(dyn(self).supervise) || has(dyn(self).template)
                        || has(dyn(self).wait)) && has(dyn(self).approval))) ? "set exactly one of worker, run, route, aggregate,
                        supervise, template and wait, or approval alone" : !(!has(dyn(self).startTimeout) || has(dyn(self).worker)
                        || has(dyn(self).run)) ? "startTimeout applies only with worker or run" : !(!has(dyn(self).retry)
                        || has(dyn(self).worker) || has(dyn(self).run)) ? "retry applies only with worker or run" : !(!has(dyn(self).fallback)
                        || has(dyn(self).worker) || has(dyn(self).run)) ? "fallback applies only with worker or run" : !(!has(dyn(self).outputSchema)
                        || has(dyn(self).worker) || has(dyn(self).run)) ? "outputSchema applies only with worker or run" :
                        !(!has(dyn(self).validate) || has(dyn(self).worker) || has(dyn(self).run)) ? "validate applies only
                        with worker or run" : !(!has(dyn(self).idempotencyKey) || has(dyn(self).worker) || has(dyn(self).run))
                        ? "idempotencyKey applies only with worker or run" : !(!has(dyn(self).timeout) || has(dyn(self).worker)
                        || has(dyn(self).run) || has(dyn(self).supervise) || has(dyn(self).wait)) ? "timeout applies only
                        with worker, run, supervise or wait" : !(!has(dyn(self).escalate) || has(dyn(self).worker) || has(dyn(self).run)
                        || has(dyn(self).supervise)) ? "escalate applies only with worker, run or supervise" : !(!has(dyn(self).idempotencyTTL)
                        || has(dyn(self).idempotencyKey)) ? "idempotencyTTL applies only with idempotencyKey" : !(!(has(dyn(self).approval)
                        && (has(dyn(self).supervise) || has(dyn(self).template) || has(dyn(self).wait)))) ? "approval does
                        not apply with supervise, template or wait; remove one" : !(!(has(dyn(self).approval) && (has(dyn(self).route)
                        || has(dyn(self).aggregate)))) ? "approval does not apply with route or aggregate; remove one" : !(!(has(dyn(self).forEach)
                        && (has(dyn(self).wait)))) ? "forEach does not apply with wait; put the wait in a template, and run
                        that for each item" : !(!has(dyn(self).forEach) || has(dyn(self).worker) || has(dyn(self).run) ||
                        has(dyn(self).supervise) || has(dyn(self).template)) ? "forEach applies only with worker, run, supervise
                        or template" : !(!has(dyn(self).batchSize) || has(dyn(self).forEach)) ? "batchSize applies only with
                        forEach" : !(!has(dyn(self).repeat) || has(dyn(self).worker) || has(dyn(self).run) || has(dyn(self).template))
                        ? "repeat applies only with worker, run or template" : !(!has(dyn(self).parallelism) || has(dyn(self).forEach))
                        ? "parallelism applies only with forEach" : !(!has(dyn(self).compensate) || has(dyn(self).worker)
                        || has(dyn(self).run)) ? "compensate applies only with worker or run" : '''''
                      optionalOldSelf: true
                      rule: '(oldSelf.hasValue() && self == oldSelf.value()) || ((has(dyn(self).worker) ? 1 : 0) + (has(dyn(self).run)
                        ? 1 : 0) + (has(dyn(self).route) ? 1 : 0) + (has(dyn(self).aggregate) ? 1 : 0) + (has(dyn(self).supervise)
                        ? 1 : 0) + (has(dyn(self).template) ? 1 : 0) + (has(dyn(self).wait) ? 1 : 0) == 1 || (!(has(dyn(self).worker)
                        || has(dyn(self).run) || has(dyn(self).route) || has(dyn(self).aggregate) || has(dyn(self).supervise)
                        || has(dyn(self).template) || has(dyn(self).wait)) && has(dyn(self).approval))) && (!has(dyn(self).startTimeout)
                        || has(dyn(self).worker) || has(dyn(self).run)) && (!has(dyn(self).retry) || has(dyn(self).worker)
                        || has(dyn(self).run)) && (!has(dyn(self).fallback) || has(dyn(self).worker) || has(dyn(self).run))
                        && (!has(dyn(self).outputSchema) || has(dyn(self).worker) || has(dyn(self).run)) && (!has(dyn(self).validate)
                        || has(dyn(self).worker) || has(dyn(self).run)) && (!has(dyn(self).idempotencyKey) || has(dyn(self).worker)
                        || has(dyn(self).run)) && (!has(dyn(self).timeout) || has(dyn(self).worker) || has(dyn(self).run)
                        || has(dyn(self).supervise) || has(dyn(self).wait)) && (!has(dyn(self).escalate) || has(dyn(self).worker)
                        || has(dyn(self).run) || has(dyn(self).supervise)) && (!has(dyn(self).idempotencyTTL) || has(dyn(self).idempotencyKey))
                        && (!(has(dyn(self).approval) && (has(dyn(self).supervise) || has(dyn(self).template) || has(dyn(self).wait))))
                        && (!(has(dyn(self).approval) && (has(dyn(self).route) || has(dyn(self).aggregate)))) && (!(has(dyn(self).forEach)
                        && (has(dyn(self).wait)))) && (!has(dyn(self).forEach) || has(dyn(self).worker) || has(dyn(self).run)
                        || has(dyn(self).supervise) || has(dyn(self).template)) && (!has(dyn(self).batchSize) || has(dyn(self).forEach))
                        && (!has(dyn(self).repeat) || has(dyn(self).worker) || has(dyn(self).run) || has(dyn(self).template))
                        && (!has(dyn(self).parallelism) || has(dyn(self).forEach)) && (!has(dyn(self).compensate) || has(dyn(self).worker)
                        || has(dyn(self).run))'
                  maxItems: 500
                  minItems: 1
                  type: array
                  x-kubernetes-list-map-keys:
                  - name
                  x-kubernetes-list-type: map
                input:
                  description: Data that expressions reach as `input`; default {}. Expressions in it are not evaluated.
                  x-kubernetes-preserve-unknown-fields: true
                inputSchema:
                  description: JSON Schema for `input`, checked before any step starts.
                  additionalProperties:
                    nullable: true
                    x-kubernetes-preserve-unknown-fields: true
                  type: object
                  x-kubernetes-map-type: atomic
                output:
                  description: The result, built with expressions once the steps have succeeded.
                  x-kubernetes-preserve-unknown-fields: true
                outputSchema:
                  description: JSON Schema for the result.
                  additionalProperties:
                    nullable: true
                    x-kubernetes-preserve-unknown-fields: true
                  type: object
                  x-kubernetes-map-type: atomic
                finally:
                  description: Steps that run last, on every ending. Their expressions also see how it ended, as in workflow.phase.
                  items:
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
                            description: The container image. With `python`, `llm`, `http` or `mcp` it replaces the shipped
                              one, and must have the worker SDK.
                            maxLength: 512
                            pattern: ^\S+$
                            type: string
                          command:
                            description: 'Replaces the image''s entrypoint. With `script`, the program that runs it: by default
                              the one on its #! line, or else sh. Never evaluated.'
                            items:
                              type: string
                            maxItems: 256
                            minItems: 1
                            type: array
                          args:
                            description: The program's arguments. An item may be exactly one expression, in which `input`
                              is the Task's input.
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
                            description: One model call. The answer follows the output schema; without a schema, the output
                              is {text}.
                            properties:
                              api:
                                description: OpenAI (default; also vLLM, llama.cpp and Ollama) or Anthropic. The key is read
                                  from LLM_API_KEY.
                                enum:
                                - OpenAI
                                - Anthropic
                                type: string
                              baseURL:
                                description: 'Where the server is, as the provider''s own SDK takes it. It may end in a query,
                                  like Azure''s ?api-version=. Default: the provider''s. Never evaluated.'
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
                                description: 'The question. May hold expressions, and one that gives an image or PDF file,
                                  or a list of them, attaches it. Default: the input, as JSON unless it is a string; with
                                  `toolCalls`, the objective.'
                                type: string
                              toolCalls:
                                description: 'For a supervisor''s planner: offer the Workers through the provider''s own tool
                                  calling, in one conversation.'
                                type: boolean
                              record:
                                description: Whether to store the exact request and reply, where the namespace has the file
                                  service. Default true.
                                type: boolean
                              maxTokens:
                                description: The longest answer; one that is cut off fails the attempt. Default 4096.
                                minimum: 1
                                type: integer
                              responseFormat:
                                description: 'What the server is asked to enforce when there is an output schema: JSONSchema
                                  (default), JSONObject for any JSON, or Text for nothing. The schema is always in the prompt
                                  too, and the answer is always checked against it.'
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
                                    description: 'What a million tokens of prompt cost when the provider reads them from its
                                      cache. Default: `input`.'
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
                                description: The URL. Its path and query may hold expressions, whose values are percent-encoded.
                                  Its host may not.
                                maxLength: 8192
                                type: string
                              query:
                                description: Parameters, which may hold expressions. A list repeats its parameter, and null
                                  leaves it out.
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
                                description: The request body, which may hold expressions. Sent as JSON, unless Content-Type
                                  says form or text. If it is one expression that gives a file from the input, the file's
                                  content is sent.
                                x-kubernetes-preserve-unknown-fields: true
                              saveAs:
                                description: Stores the response's body as a file with this name. The output's `body` is then
                                  that file.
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
                            description: One call to a tool of an MCP server. The output is the tool's structured result,
                              or else {text}.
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
                                description: A stdio server to start in the same container, from `requirements` or `image`.
                                  Never evaluated.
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
                            description: 'How to read $REEVE_OUTPUT: as JSON (default), or as Text less one final newline.
                              `python` always gives JSON.'
                            enum:
                            - JSON
                            - Text
                            type: string
                          outputFiles:
                            description: 'Files that the program writes, each at the path in $OUTPUT_<NAME>, and that become
                              these keys of the output: a File, a Directory, or a List with one value for each entry of a
                              directory, sorted by name.'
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
                                  description: Disk space to reserve on the node, as a request for ephemeral-storage. It is
                                    not a limit.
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
                            description: The size of /dev/shm. What is written there counts as memory, so this is added to
                              the default memory limit.
                            maxLength: 12
                            minLength: 1
                            type: string
                            x-kubernetes-validations:
                            - message: write a size like 512Mi or 2Gi
                              rule: self.matches(r'^[1-9][0-9]{0,5}(\.[0-9]{1,3})?([KMGT]i|[kMGT])$')
                          reports:
                            description: 'Gives each attempt a TaskReport for checkpoints, progress, usage and outputs up
                              to 200 KiB. Default: true for `python`, `llm`, `http` and `mcp`, else false.'
                            type: boolean
                        type: object
                        x-kubernetes-validations:
                        - messageExpression: '!(has(dyn(self).image) || has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http)
                            || has(dyn(self).mcp)) ? "set image, python, llm, http or mcp" : !((has(dyn(self).python) ? 1
                            : 0) + (has(dyn(self).llm) ? 1 : 0) + (has(dyn(self).http) ? 1 : 0) + (has(dyn(self).mcp) ? 1
                            : 0) <= 1) ? "set only one of python, llm, http and mcp" : !(!(has(dyn(self).command) && (has(dyn(self).python)
                            || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) ? "command does not apply
                            with python, llm, http or mcp; remove one" : !(!(has(dyn(self).args) && (has(dyn(self).python)
                            || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) ? "args does not apply with
                            python, llm, http or mcp; remove one" : !(!(has(dyn(self).script) && (has(dyn(self).python) ||
                            has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) ? "script does not apply with
                            python, llm, http or mcp; remove one" : !(!(has(dyn(self).outputFormat) && (has(dyn(self).llm)
                            || has(dyn(self).http) || has(dyn(self).mcp)))) ? "outputFormat does not apply with llm, http
                            or mcp; remove one" : !(!(has(dyn(self).outputFiles) && (has(dyn(self).python) || has(dyn(self).llm)
                            || has(dyn(self).http) || has(dyn(self).mcp)))) ? "outputFiles does not apply with python, llm,
                            http or mcp; remove one" : !(!has(dyn(self).requirements) || has(dyn(self).python) || has(dyn(self).mcp))
                            ? "requirements applies only with python or mcp" : !(!(has(dyn(self).requirements) && (has(dyn(self).image))))
                            ? "requirements does not apply with image; remove one" : '''''
                          optionalOldSelf: true
                          rule: '(oldSelf.hasValue() && self == oldSelf.value()) || (has(dyn(self).image) || has(dyn(self).python)
                            || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)) && ((has(dyn(self).python)
                            ? 1 : 0) + (has(dyn(self).llm) ? 1 : 0) + (has(dyn(self).http) ? 1 : 0) + (has(dyn(self).mcp)
                            ? 1 : 0) <= 1) && (!(has(dyn(self).command) && (has(dyn(self).python) || has(dyn(self).llm) ||
                            has(dyn(self).http) || has(dyn(self).mcp)))) && (!(has(dyn(self).args) && (has(dyn(self).python)
                            || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) && (!(has(dyn(self).script)
                            && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp))))
                            && (!(has(dyn(self).outputFormat) && (has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp))))
                            && (!(has(dyn(self).outputFiles) && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http)
                            || has(dyn(self).mcp)))) && (!has(dyn(self).requirements) || has(dyn(self).python) || has(dyn(self).mcp))
                            && (!(has(dyn(self).requirements) && (has(dyn(self).image))))'
                      timeout:
                        description: The time limit for one attempt, from its container's start. Default 1h, but none for
                          a `wait`.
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
                        description: How long to wait for a missing Worker, a refused create or a pod that cannot start. Default
                          10m.
                        maxLength: 42
                        minLength: 1
                        type: string
                        x-kubernetes-validations:
                        - message: write a duration like 90s, 1h30m or 7d
                          rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                      fallback:
                        description: Workers to try in order when the previous one has failed for good. Each gets the full
                          `retry`.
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
                        description: Checks on the output, by rules, a validator and people. No other step sees the output
                          until all allow it.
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
                            description: 'A Worker to ask second. It gets {input, output}, and returns {verdict: Allow | Block
                              | Revise, reasons}.'
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          approval:
                            description: The people who must approve the output. They are asked last.
                            properties:
                              users:
                                description: The users who may decide, by their Kubernetes user names, or as sso:NAME for
                                  the web server's.
                                items:
                                  maxLength: 512
                                  minLength: 1
                                  type: string
                                maxItems: 64
                                minItems: 1
                                type: array
                              groups:
                                description: Groups whose members may decide. A ServiceAccount counts only if it is named
                                  in `users`.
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
                                description: How long to wait for a decision before failing with ApprovalExpired. Default
                                  7d.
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
                            description: How many times Revise may run the worker again, with the reasons and its last output.
                              Default 0.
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
                        description: People who must approve the worker's exact input first. A step with only `approval` just
                          waits for them.
                        properties:
                          users:
                            description: The users who may decide, by their Kubernetes user names, or as sso:NAME for the
                              web server's.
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
                            description: The users who may decide, by their Kubernetes user names, or as sso:NAME for the
                              web server's.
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
                        description: Within the namespace, a Worker runs once for each key. Other Tasks with that key reuse
                          the result.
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
                            description: The most times that the planner is asked, until a resume or an edit. The last round's
                              calls do not run.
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
                                description: The maximum number of attempts, including failed and superseded ones. It is never
                                  exceeded.
                                minimum: 0
                                type: integer
                              tokens:
                                description: The maximum number of tokens, as workers report them. Attempts that are running
                                  can overshoot it.
                                minimum: 0
                                type: integer
                              cost:
                                description: The maximum cost that workers report, as a decimal number in quotes. Running
                                  attempts can overshoot it.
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
                            description: Further attempts for the planner and for each call. An atMostOnce Worker that may
                              have started gets none.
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
                        description: A WorkflowTemplate to run as a child Workflow, whose output is the result. Not for a
                          standalone Task.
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
                          rule: '(has(dyn(self).for) ? 1 : 0) + (has(dyn(self).until) ? 1 : 0) + (has(dyn(self).signal) ?
                            1 : 0) == 1'
                      name:
                        description: A DNS label. Expressions reach step fetch-docs as steps.fetch_docs or steps['fetch-docs'].
                        maxLength: 63
                        minLength: 1
                        type: string
                        x-kubernetes-validations:
                        - message: use at most 63 lower-case letters, digits and inner hyphens
                          rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')
                      input:
                        description: What the worker is handed; default {}. Any string in it may hold <% CEL %> expressions.
                        x-kubernetes-preserve-unknown-fields: true
                      needs:
                        description: Steps to run after, beyond those that expressions name. When one of them changes, this
                          step runs again.
                        items:
                          maxLength: 63
                          type: string
                        maxItems: 500
                        type: array
                      when:
                        description: A boolean, or an expression that gives one. If false the step is skipped. Tested after
                          `join`.
                        x-kubernetes-preserve-unknown-fields: true
                      join:
                        description: 'How many of the steps that it needs or reads the output of must succeed: All (default),
                          Any (one) or Always (none; the default for `aggregate` and in `finally`). Otherwise it is skipped.'
                        enum:
                        - All
                        - Any
                        - Always
                        type: string
                      optional:
                        description: If true, a failure other than a spent budget does not fail the workflow. A failed `forEach`
                          item gives null.
                        type: boolean
                      forEach:
                        description: A list, or an expression that gives one. Each item is its own Task; `input` sees `item`
                          and `index`.
                        x-kubernetes-preserve-unknown-fields: true
                      batchSize:
                        description: Makes `item` a list of up to this many `forEach` items. Each batch must return a list
                          of the same length.
                        minimum: 1
                        type: integer
                      parallelism:
                        description: The most `forEach` items, or batches, that run at once.
                        maximum: 10000
                        minimum: 1
                        type: integer
                      repeat:
                        description: Runs the program or template again and again, until a condition holds. Expressions see
                          `iteration`.
                        properties:
                          until:
                            description: An expression that ends the loop when it is true. `output` and `iteration` are those
                              of the turn that ended.
                            x-kubernetes-preserve-unknown-fields: true
                          input:
                            description: Laid over the step's input in each turn but the first. `output` is that of the turn
                              before.
                            x-kubernetes-preserve-unknown-fields: true
                          every:
                            description: The pause between the end of one turn and the start of the next. Default none.
                            maxLength: 42
                            minLength: 1
                            type: string
                            x-kubernetes-validations:
                            - message: write a duration like 90s, 1h30m or 7d
                              rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                          limit:
                            description: The most turns. If `until` is still false after the last, the step fails as RepeatLimitReached.
                            maximum: 10000
                            minimum: 1
                            type: integer
                        required:
                        - until
                        - limit
                        type: object
                      compensate:
                        description: Undoes the step, or each item, when the workflow fails or is cancelled.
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
                                description: The container image. With `python`, `llm`, `http` or `mcp` it replaces the shipped
                                  one, and must have the worker SDK.
                                maxLength: 512
                                pattern: ^\S+$
                                type: string
                              command:
                                description: 'Replaces the image''s entrypoint. With `script`, the program that runs it: by
                                  default the one on its #! line, or else sh. Never evaluated.'
                                items:
                                  type: string
                                maxItems: 256
                                minItems: 1
                                type: array
                              args:
                                description: The program's arguments. An item may be exactly one expression, in which `input`
                                  is the Task's input.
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
                                description: Packages for `python` to import, like pandas==2.3.*, or that have the server
                                  of `mcp.command`. They are installed once, as wheels from the namespace's package index.
                                  Not with `image`.
                                items:
                                  maxLength: 200
                                  pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*(\[[A-Za-z0-9._, -]+\])?( *(===?|~=|!=|<=?|>=?) *[A-Za-z0-9.*+!]+(
                                    *, *(===?|~=|!=|<=?|>=?) *[A-Za-z0-9.*+!]+)*)?$
                                  type: string
                                maxItems: 128
                                minItems: 1
                                type: array
                              llm:
                                description: One model call. The answer follows the output schema; without a schema, the output
                                  is {text}.
                                properties:
                                  api:
                                    description: OpenAI (default; also vLLM, llama.cpp and Ollama) or Anthropic. The key is
                                      read from LLM_API_KEY.
                                    enum:
                                    - OpenAI
                                    - Anthropic
                                    type: string
                                  baseURL:
                                    description: 'Where the server is, as the provider''s own SDK takes it. It may end in
                                      a query, like Azure''s ?api-version=. Default: the provider''s. Never evaluated.'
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
                                    description: 'The question. May hold expressions, and one that gives an image or PDF file,
                                      or a list of them, attaches it. Default: the input, as JSON unless it is a string; with
                                      `toolCalls`, the objective.'
                                    type: string
                                  toolCalls:
                                    description: 'For a supervisor''s planner: offer the Workers through the provider''s own
                                      tool calling, in one conversation.'
                                    type: boolean
                                  record:
                                    description: Whether to store the exact request and reply, where the namespace has the
                                      file service. Default true.
                                    type: boolean
                                  maxTokens:
                                    description: The longest answer; one that is cut off fails the attempt. Default 4096.
                                    minimum: 1
                                    type: integer
                                  responseFormat:
                                    description: 'What the server is asked to enforce when there is an output schema: JSONSchema
                                      (default), JSONObject for any JSON, or Text for nothing. The schema is always in the
                                      prompt too, and the answer is always checked against it.'
                                    enum:
                                    - JSONSchema
                                    - JSONObject
                                    - Text
                                    type: string
                                  temperature:
                                    description: The sampling temperature. It is sent only if set, since some models refuse
                                      it.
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
                                        description: 'What a million tokens of prompt cost when the provider reads them from
                                          its cache. Default: `input`.'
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
                                    description: The URL. Its path and query may hold expressions, whose values are percent-encoded.
                                      Its host may not.
                                    maxLength: 8192
                                    type: string
                                  query:
                                    description: Parameters, which may hold expressions. A list repeats its parameter, and
                                      null leaves it out.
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
                                          description: 'The variable that holds its value: the `env` of one of the Worker''s
                                            access.secrets.'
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
                                    description: The request body, which may hold expressions. Sent as JSON, unless Content-Type
                                      says form or text. If it is one expression that gives a file from the input, the file's
                                      content is sent.
                                    x-kubernetes-preserve-unknown-fields: true
                                  saveAs:
                                    description: Stores the response's body as a file with this name. The output's `body`
                                      is then that file.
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
                                description: One call to a tool of an MCP server. The output is the tool's structured result,
                                  or else {text}.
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
                                    description: A stdio server to start in the same container, from `requirements` or `image`.
                                      Never evaluated.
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
                                    description: 'The tool''s arguments, which may hold expressions and must give an object.
                                      Default: the Task''s input.'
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
                                          description: 'The variable that holds its value: the `env` of one of the Worker''s
                                            access.secrets.'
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
                                    description: The time limit for starting or reaching the server, and the call. Default
                                      5m.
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
                                    description: 'As on a container. Default: 512Mi of memory, or the request if there is
                                      one.'
                                    additionalProperties:
                                      pattern: ^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+))([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                                      x-kubernetes-int-or-string: true
                                    maxProperties: 16
                                    type: object
                                type: object
                                x-kubernetes-validations:
                                - message: 'remove limits.ephemeral-storage: a worker evicted for it can look like one that
                                    succeeded'
                                  rule: '!has(self.limits) || !(''ephemeral-storage'' in self.limits)'
                              outputFormat:
                                description: 'How to read $REEVE_OUTPUT: as JSON (default), or as Text less one final newline.
                                  `python` always gives JSON.'
                                enum:
                                - JSON
                                - Text
                                type: string
                              outputFiles:
                                description: 'Files that the program writes, each at the path in $OUTPUT_<NAME>, and that
                                  become these keys of the output: a File, a Directory, or a List with one value for each
                                  entry of a directory, sorted by name.'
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
                                      description: Where the folder is mounted. With /tmp, that folder is on disk and not
                                        in memory.
                                      maxLength: 1024
                                      pattern: ^/[^:]*$
                                      type: string
                                    size:
                                      description: Disk space to reserve on the node, as a request for ephemeral-storage.
                                        It is not a limit.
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
                                description: The size of /dev/shm. What is written there counts as memory, so this is added
                                  to the default memory limit.
                                maxLength: 12
                                minLength: 1
                                type: string
                                x-kubernetes-validations:
                                - message: write a size like 512Mi or 2Gi
                                  rule: self.matches(r'^[1-9][0-9]{0,5}(\.[0-9]{1,3})?([KMGT]i|[kMGT])$')
                              reports:
                                description: 'Gives each attempt a TaskReport for checkpoints, progress, usage and outputs
                                  up to 200 KiB. Default: true for `python`, `llm`, `http` and `mcp`, else false.'
                                type: boolean
                            type: object
                            x-kubernetes-validations:
                            - messageExpression: '!(has(dyn(self).image) || has(dyn(self).python) || has(dyn(self).llm) ||
                                has(dyn(self).http) || has(dyn(self).mcp)) ? "set image, python, llm, http or mcp" : !((has(dyn(self).python)
                                ? 1 : 0) + (has(dyn(self).llm) ? 1 : 0) + (has(dyn(self).http) ? 1 : 0) + (has(dyn(self).mcp)
                                ? 1 : 0) <= 1) ? "set only one of python, llm, http and mcp" : !(!(has(dyn(self).command)
                                && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp))))
                                ? "command does not apply with python, llm, http or mcp; remove one" : !(!(has(dyn(self).args)
                                && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp))))
                                ? "args does not apply with python, llm, http or mcp; remove one" : !(!(has(dyn(self).script)
                                && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp))))
                                ? "script does not apply with python, llm, http or mcp; remove one" : !(!(has(dyn(self).outputFormat)
                                && (has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) ? "outputFormat does
                                not apply with llm, http or mcp; remove one" : !(!(has(dyn(self).outputFiles) && (has(dyn(self).python)
                                || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) ? "outputFiles does
                                not apply with python, llm, http or mcp; remove one" : !(!has(dyn(self).requirements) || has(dyn(self).python)
                                || has(dyn(self).mcp)) ? "requirements applies only with python or mcp" : !(!(has(dyn(self).requirements)
                                && (has(dyn(self).image)))) ? "requirements does not apply with image; remove one" : '''''
                              optionalOldSelf: true
                              rule: '(oldSelf.hasValue() && self == oldSelf.value()) || (has(dyn(self).image) || has(dyn(self).python)
                                || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)) && ((has(dyn(self).python)
                                ? 1 : 0) + (has(dyn(self).llm) ? 1 : 0) + (has(dyn(self).http) ? 1 : 0) + (has(dyn(self).mcp)
                                ? 1 : 0) <= 1) && (!(has(dyn(self).command) && (has(dyn(self).python) || has(dyn(self).llm)
                                || has(dyn(self).http) || has(dyn(self).mcp)))) && (!(has(dyn(self).args) && (has(dyn(self).python)
                                || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp)))) && (!(has(dyn(self).script)
                                && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp))))
                                && (!(has(dyn(self).outputFormat) && (has(dyn(self).llm) || has(dyn(self).http) || has(dyn(self).mcp))))
                                && (!(has(dyn(self).outputFiles) && (has(dyn(self).python) || has(dyn(self).llm) || has(dyn(self).http)
                                || has(dyn(self).mcp)))) && (!has(dyn(self).requirements) || has(dyn(self).python) || has(dyn(self).mcp))
                                && (!(has(dyn(self).requirements) && (has(dyn(self).image))))'
                          timeout:
                            description: The time limit for one attempt, from its container's start. Default 1h, but none
                              for a `wait`.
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
                          input:
                            description: The compensation's input. In expressions, `output` is the step's output, or null
                              if that is not known.
                            x-kubernetes-preserve-unknown-fields: true
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of worker and run
                          rule: '(has(dyn(self).worker) ? 1 : 0) + (has(dyn(self).run) ? 1 : 0) == 1'
                      route:
                        description: Chooses a label by rules, with no pod. Gives {label}.
                        properties:
                          rules:
                            description: The rules, in order. The first whose `when` is true is chosen.
                            items:
                              properties:
                                label:
                                  description: The step's output, as {label}, if this rule is chosen.
                                  maxLength: 63
                                  minLength: 1
                                  type: string
                                when:
                                  description: An expression that gives true or false.
                                  x-kubernetes-preserve-unknown-fields: true
                              required:
                              - label
                              - when
                              type: object
                            maxItems: 64
                            type: array
                          default:
                            description: The label if no rule is chosen.
                            type: string
                            minLength: 1
                            maxLength: 63
                        required:
                        - rules
                        - default
                        type: object
                      aggregate:
                        description: Merges other steps' outputs, with no pod. Gives {result, missing, conflicts}.
                        properties:
                          from:
                            description: The steps to merge, in this order. A forEach step counts item by item; skipped steps
                              are left out.
                            items:
                              maxLength: 63
                              type: string
                            maxItems: 500
                            minItems: 1
                            type: array
                          mode:
                            description: Strict (default) fails if a source did. BestEffort, whose sources must be optional,
                              lists it in `missing`.
                            enum:
                            - Strict
                            - BestEffort
                            type: string
                          minSuccess:
                            description: For BestEffort, the fewest sources that must succeed. Default 1.
                            minimum: 0
                            type: integer
                          merge:
                            description: List (default), Concat (of lists or strings), Object (a deep merge) or Vote (the
                              most common value).
                            enum:
                            - List
                            - Concat
                            - Object
                            - Vote
                            type: string
                          onConflict:
                            description: 'For two values of one key, or a tied vote: Fail (default), First or Last.'
                            enum:
                            - Fail
                            - First
                            - Last
                            type: string
                        required:
                        - from
                        type: object
                        x-kubernetes-validations:
                        - message: 'minSuccess applies only with mode: BestEffort'
                          rule: '!has(self.minSuccess) || (has(self.mode) && self.mode == ''BestEffort'')'
                        - message: 'onConflict applies only with merge: Object or Vote'
                          rule: '!has(self.onConflict) || (has(self.merge) && self.merge in [''Object'', ''Vote''])'
                    required:
                    - name
                    type: object
                    x-kubernetes-map-type: atomic
                    x-kubernetes-validations:
                    - messageExpression: '!((has(dyn(self).worker) ? 1 : 0) + (has(dyn(self).run) ? 1 : 0) + (has(dyn(self).route)
                        ? 1 : 0) + (has(dyn(self).aggregate) ? 1 : 0) + (has(dyn(self).supervise) ? 1 : 0) + (has(dyn(self).template)
                        ? 1 : 0) + (has(dyn(self).wait) ? 1 : 0) == 1 || (!(has(dyn(self).worker) || has(dyn(self).run) ||
                        has(dyn(self).route) || has(dyn(self).aggregate) || has(dyn(self).supervise) || has(dyn(self).template)
                        || has(dyn(self).wait)) && has(dyn(self).approval))) ? "set exactly one of worker, run, route, aggregate,
                        supervise, template and wait, or approval alone" : !(!has(dyn(self).startTimeout) || has(dyn(self).worker)
                        || has(dyn(self).run)) ? "startTimeout applies only with worker or run" : !(!has(dyn(self).retry)
                        || has(dyn(self).worker) || has(dyn(self).run)) ? "retry applies only with worker or run" : !(!has(dyn(self).fallback)
                        || has(dyn(self).worker) || has(dyn(self).run)) ? "fallback applies only with worker or run" : !(!has(dyn(self).outputSchema)
                        || has(dyn(self).worker) || has(dyn(self).run)) ? "outputSchema applies only with worker or run" :
                        !(!has(dyn(self).validate) || has(dyn(self).worker) || has(dyn(self).run)) ? "validate applies only
                        with worker or run" : !(!has(dyn(self).idempotencyKey) || has(dyn(self).worker) || has(dyn(self).run))
                        ? "idempotencyKey applies only with worker or run" : !(!has(dyn(self).timeout) || has(dyn(self).worker)
                        || has(dyn(self).run) || has(dyn(self).supervise) || has(dyn(self).wait)) ? "timeout applies only
                        with worker, run, supervise or wait" : !(!has(dyn(self).escalate) || has(dyn(self).worker) || has(dyn(self).run)
                        || has(dyn(self).supervise)) ? "escalate applies only with worker, run or supervise" : !(!has(dyn(self).idempotencyTTL)
                        || has(dyn(self).idempotencyKey)) ? "idempotencyTTL applies only with idempotencyKey" : !(!(has(dyn(self).approval)
                        && (has(dyn(self).supervise) || has(dyn(self).template) || has(dyn(self).wait)))) ? "approval does
                        not apply with supervise, template or wait; remove one" : !(!(has(dyn(self).approval) && (has(dyn(self).route)
                        || has(dyn(self).aggregate)))) ? "approval does not apply with route or aggregate; remove one" : !(!(has(dyn(self).forEach)
                        && (has(dyn(self).wait)))) ? "forEach does not apply with wait; put the wait in a template, and run
                        that for each item" : !(!has(dyn(self).forEach) || has(dyn(self).worker) || has(dyn(self).run) ||
                        has(dyn(self).supervise) || has(dyn(self).template)) ? "forEach applies only with worker, run, supervise
                        or template" : !(!has(dyn(self).batchSize) || has(dyn(self).forEach)) ? "batchSize applies only with
                        forEach" : !(!has(dyn(self).repeat) || has(dyn(self).worker) || has(dyn(self).run) || has(dyn(self).template))
                        ? "repeat applies only with worker, run or template" : !(!has(dyn(self).parallelism) || has(dyn(self).forEach))
                        ? "parallelism applies only with forEach" : !(!has(dyn(self).compensate) || has(dyn(self).worker)
                        || has(dyn(self).run)) ? "compensate applies only with worker or run" : '''''
                      optionalOldSelf: true
                      rule: '(oldSelf.hasValue() && self == oldSelf.value()) || ((has(dyn(self).worker) ? 1 : 0) + (has(dyn(self).run)
                        ? 1 : 0) + (has(dyn(self).route) ? 1 : 0) + (has(dyn(self).aggregate) ? 1 : 0) + (has(dyn(self).supervise)
                        ? 1 : 0) + (has(dyn(self).template) ? 1 : 0) + (has(dyn(self).wait) ? 1 : 0) == 1 || (!(has(dyn(self).worker)
                        || has(dyn(self).run) || has(dyn(self).route) || has(dyn(self).aggregate) || has(dyn(self).supervise)
                        || has(dyn(self).template) || has(dyn(self).wait)) && has(dyn(self).approval))) && (!has(dyn(self).startTimeout)
                        || has(dyn(self).worker) || has(dyn(self).run)) && (!has(dyn(self).retry) || has(dyn(self).worker)
                        || has(dyn(self).run)) && (!has(dyn(self).fallback) || has(dyn(self).worker) || has(dyn(self).run))
                        && (!has(dyn(self).outputSchema) || has(dyn(self).worker) || has(dyn(self).run)) && (!has(dyn(self).validate)
                        || has(dyn(self).worker) || has(dyn(self).run)) && (!has(dyn(self).idempotencyKey) || has(dyn(self).worker)
                        || has(dyn(self).run)) && (!has(dyn(self).timeout) || has(dyn(self).worker) || has(dyn(self).run)
                        || has(dyn(self).supervise) || has(dyn(self).wait)) && (!has(dyn(self).escalate) || has(dyn(self).worker)
                        || has(dyn(self).run) || has(dyn(self).supervise)) && (!has(dyn(self).idempotencyTTL) || has(dyn(self).idempotencyKey))
                        && (!(has(dyn(self).approval) && (has(dyn(self).supervise) || has(dyn(self).template) || has(dyn(self).wait))))
                        && (!(has(dyn(self).approval) && (has(dyn(self).route) || has(dyn(self).aggregate)))) && (!(has(dyn(self).forEach)
                        && (has(dyn(self).wait)))) && (!has(dyn(self).forEach) || has(dyn(self).worker) || has(dyn(self).run)
                        || has(dyn(self).supervise) || has(dyn(self).template)) && (!has(dyn(self).batchSize) || has(dyn(self).forEach))
                        && (!has(dyn(self).repeat) || has(dyn(self).worker) || has(dyn(self).run) || has(dyn(self).template))
                        && (!has(dyn(self).parallelism) || has(dyn(self).forEach)) && (!has(dyn(self).compensate) || has(dyn(self).worker)
                        || has(dyn(self).run))'
                  maxItems: 500
                  type: array
                  x-kubernetes-list-map-keys:
                  - name
                  x-kubernetes-list-type: map
                timeout:
                  description: The time limit for all the steps together. Compensation and `finally` are not counted.
                  maxLength: 42
                  minLength: 1
                  type: string
                  x-kubernetes-validations:
                  - message: write a duration like 90s, 1h30m or 7d
                    rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                parallelism:
                  description: The most unfinished steps and items at once, those that wait for a person included, but no
                    `wait`. Default 50.
                  maximum: 10000
                  minimum: 1
                  type: integer
                budget:
                  description: A spending limit. Once it is reached no new attempt starts, except for compensation and `finally`.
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
                      description: The maximum cost that workers report, as a decimal number in quotes. Running attempts can
                        overshoot it.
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
                concurrency:
                  description: Limits how many runs with the same key are under way at once in the namespace.
                  properties:
                    key:
                      description: Runs in the namespace that have the same key share the limit. Its expressions see only
                        `input`.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    limit:
                      description: The most runs with this key that are under way at once. Default 1.
                      maximum: 10000
                      minimum: 1
                      type: integer
                    policy:
                      description: At the limit, Queue (default) makes this run wait, Replace cancels the oldest runs, and
                        Forbid fails this run.
                      enum:
                      - Queue
                      - Replace
                      - Forbid
                      type: string
                  required:
                  - key
                  type: object
                retention:
                  description: When to clean up after the end. By default nothing is removed.
                  properties:
                    tasks:
                      description: This long after the end, delete all that the Workflow created. Its status stays, and edits
                        have no effect.
                      maxLength: 42
                      minLength: 1
                      type: string
                      x-kubernetes-validations:
                      - message: write a duration like 90s, 1h30m or 7d
                        rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                    workflow:
                      description: 'This long after the end, delete the Workflow. A GitOps tool would run it again: use `tasks`
                        there.'
                      maxLength: 42
                      minLength: 1
                      type: string
                      x-kubernetes-validations:
                      - message: write a duration like 90s, 1h30m or 7d
                        rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                  type: object
                lookahead:
                  description: If false, no pod is started ahead of its step, here or in any child Workflow. Default true.
                  type: boolean
                schedules:
                  description: When to run the template. After downtime, only the latest missed time runs.
                  items:
                    properties:
                      name:
                        description: A DNS label, which becomes part of the names of the schedule's Workflows.
                        maxLength: 63
                        minLength: 1
                        type: string
                        x-kubernetes-validations:
                        - message: use at most 63 lower-case letters, digits and inner hyphens
                          rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')
                      cron:
                        description: Five fields, as in crontab, or @hourly, @daily, @weekly, @monthly or @yearly.
                        maxLength: 256
                        minLength: 1
                        type: string
                      timeZone:
                        description: An IANA name like Europe/Berlin. Default UTC.
                        maxLength: 64
                        minLength: 1
                        type: string
                      input:
                        description: The input of the schedule's Workflows, on top of the template's input.
                        x-kubernetes-preserve-unknown-fields: true
                      concurrencyPolicy:
                        description: If the last run has not ended, Forbid (default) skips this run, Allow runs both, Replace
                          cancels the last.
                        enum:
                        - Forbid
                        - Allow
                        - Replace
                        type: string
                      keep:
                        description: How many of the schedule's ended Workflows to keep. Default 10.
                        maximum: 1000
                        minimum: 0
                        type: integer
                      suspend:
                        description: If true, the schedule starts no Workflows. The times that it misses are not made up later.
                        type: boolean
                    required:
                    - name
                    - cron
                    type: object
                  maxItems: 32
                  type: array
                  x-kubernetes-list-map-keys:
                  - name
                  x-kubernetes-list-type: map
              required:
              - steps
              type: object
            status:
              description: Whether the template is valid, and when it next runs.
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
                        description: Ready (succeeded), Reconciling (under way), Stalled (failed or cancelled) or Finished
                          (any ending).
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
                nextAt:
                  description: The earliest time at which any schedule next runs.
                  format: date-time
                  type: string
                schedules:
                  description: The status of each schedule.
                  items:
                    properties:
                      name:
                        description: The schedule's name.
                        type: string
                      definition:
                        description: A digest of the fields that say when the schedule runs.
                        type: string
                      nextAt:
                        description: When the schedule next runs. It is absent while the schedule is suspended.
                        format: date-time
                        type: string
                      lastAt:
                        description: The last scheduled time that was acted on. No time up to this one runs again.
                        format: date-time
                        type: string
                      workflow:
                        description: The Workflow for `lastAt`. It is absent if that time was skipped.
                        type: string
                      skipAt:
                        description: Under Forbid, when the time that is due will be skipped, unless the last run has ended
                          by then.
                        format: date-time
                        type: string
                      pending:
                        description: True until `workflow` has been seen to exist. The Workflow does not start before then.
                        type: boolean
                      waitingFor:
                        description: Under Replace, the cancelled Workflow that has to end before `workflow` is created.
                        type: string
                    required:
                    - name
                    - definition
                    type: object
                  type: array
              type: object
              x-kubernetes-map-type: atomic
              default: {}
          required:
          - spec
          type: object
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    name: taskreports.reeve.dev
  spec:
    group: reeve.dev
    scope: Namespaced
    names:
      kind: TaskReport
      plural: taskreports
      singular: taskreport
      shortNames:
      - rreport
      categories:
      - reeve
    versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
      - name: Task
        type: string
        jsonPath: .spec.task
      - name: Done
        type: integer
        jsonPath: .status.progress.done
      - name: Total
        type: integer
        jsonPath: .status.progress.total
      - name: Age
        type: date
        jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: What one attempt reports. The operator creates it, and only that attempt may patch its status.
          properties:
            spec:
              description: The attempt that this report belongs to.
              properties:
                task:
                  description: The Task that the attempt belongs to.
                  type: string
                attempt:
                  description: The attempt's number.
                  type: integer
                assignment:
                  description: For a standby pod, the work that it is to do. Only the operator sets this, and only once.
                  properties:
                    pod:
                      description: The one pod that may take the assignment.
                      type: string
                    at:
                      description: When it was given.
                      format: date-time
                      type: string
                    files:
                      description: The files that the program finds in /reeve, by name.
                      additionalProperties:
                        type: string
                      type: object
                    variables:
                      description: The environment variables that depend on the attempt.
                      additionalProperties:
                        type: string
                      type: object
                  required:
                  - pod
                  - at
                  - files
                  - variables
                  type: object
                  x-kubernetes-map-type: atomic
              type: object
            status:
              description: What the worker has reported.
              properties:
                output:
                  description: 'The result as JSON text, up to 200 KiB. Write it last: it marks the work as done.'
                  maxLength: 204800
                  type: string
                checkpoint:
                  description: The worker's state as JSON text, up to 32 KiB. The next attempt receives it.
                  maxLength: 32768
                  type: string
                progress:
                  description: How much of its work the attempt has done.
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
                usage:
                  description: What the attempt has spent.
                  properties:
                    tokens:
                      description: Tokens that this attempt has spent so far.
                      format: int64
                      minimum: 0
                      type: integer
                    estimatedTokens:
                      description: How many of those tokens are an estimate, because the model's reply did not say.
                      format: int64
                      minimum: 0
                      type: integer
                    unpriced:
                      description: True if the attempt has called a model whose price it does not know.
                      type: boolean
                    cost:
                      description: 'What this attempt has cost so far: a decimal number, best written as a string like "0.012".'
                      x-kubernetes-preserve-unknown-fields: true
                  type: object
                transcript:
                  description: The value of a stored file that holds the attempt's model calls, as JSON text.
                  maxLength: 1024
                  type: string
                final:
                  description: Set by Reeve's Python runner once the program has succeeded and nothing of it runs any more.
                  type: boolean
                waiting:
                  description: Set by a standby pod to its own name, once it is ready for an assignment.
                  maxLength: 253
                  type: string
              type: object
              x-kubernetes-map-type: atomic
          type: object
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    name: approvals.reeve.dev
  spec:
    group: reeve.dev
    scope: Namespaced
    names:
      kind: Approval
      plural: approvals
      singular: approval
      shortNames:
      - rapproval
      categories:
      - reeve
    versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
      - name: Task
        type: string
        jsonPath: .spec.task
      - name: Decision
        type: string
        jsonPath: .spec.decision
      - name: By
        type: string
        jsonPath: .spec.by
      - name: Age
        type: date
        jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: One person's decision on one request. `reeve approve` fills it in for you.
          properties:
            spec:
              description: The decision.
              properties:
                task:
                  description: The name of the Task that is waiting for the decision.
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  type: string
                request:
                  description: The Task's status.review.id, which identifies exactly what is being decided, on this one occasion.
                  maxLength: 64
                  type: string
                decision:
                  description: Approve, Reject, or for an output under validation, Revise.
                  enum:
                  - Approve
                  - Reject
                  - Revise
                  type: string
                by:
                  description: Your own user name, as `kubectl auth whoami` prints it. The API server refuses any other name.
                  maxLength: 512
                  minLength: 1
                  type: string
                groups:
                  description: The groups that make you a reviewer. The API server refuses a group that you are not in.
                  items:
                    maxLength: 512
                    minLength: 1
                    type: string
                  maxItems: 256
                  type: array
                comment:
                  description: The reason for the decision. With Revise, the worker receives this as feedback.
                  maxLength: 4096
                  type: string
                set:
                  description: With Approve, new values for fields of the input that the gate lists as `editable`.
                  additionalProperties:
                    nullable: true
                    x-kubernetes-preserve-unknown-fields: true
                  type: object
                  x-kubernetes-map-type: atomic
              required:
              - task
              - request
              - decision
              - by
              type: object
              x-kubernetes-validations:
              - message: a decision cannot be changed
                rule: self == oldSelf
          required:
          - spec
          type: object
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    name: signals.reeve.dev
  spec:
    group: reeve.dev
    scope: Namespaced
    names:
      kind: Signal
      plural: signals
      singular: signal
      shortNames:
      - rsignal
      categories:
      - reeve
    versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
      - name: Workflow
        type: string
        jsonPath: .spec.workflow
      - name: Step
        type: string
        jsonPath: .spec.step
      - name: Age
        type: date
        jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: Data for a step that waits for it. It proves nothing about its sender, so it is not an approval.
          properties:
            spec:
              description: The step, and the data. `reeve signal` fills this in for you.
              properties:
                workflow:
                  description: The name of the Workflow, which must exist already. A child Workflow goes by its own name.
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  type: string
                step:
                  description: The name of the step that has `wait.signal`.
                  maxLength: 63
                  minLength: 1
                  type: string
                  x-kubernetes-validations:
                  - message: use at most 63 lower-case letters, digits and inner hyphens
                    rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')
                data:
                  description: What becomes the step's output; default {}. At most 200 KiB, and no file values.
                  nullable: true
                  x-kubernetes-preserve-unknown-fields: true
              required:
              - workflow
              - step
              type: object
              x-kubernetes-validations:
              - message: workflow cannot be changed; create a new Signal
                rule: has(dyn(self).workflow) == has(dyn(oldSelf).workflow) && (!has(dyn(self).workflow) || dyn(self).workflow
                  == dyn(oldSelf).workflow)
              - message: step cannot be changed; create a new Signal
                rule: has(dyn(self).step) == has(dyn(oldSelf).step) && (!has(dyn(self).step) || dyn(self).step == dyn(oldSelf).step)
              - message: data cannot be changed; create a new Signal
                rule: has(dyn(self).data) == has(dyn(oldSelf).data) && (!has(dyn(self).data) || dyn(self).data == dyn(oldSelf).data)
          required:
          - spec
          type: object
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    name: idempotencyrecords.reeve.dev
  spec:
    group: reeve.dev
    scope: Namespaced
    names:
      kind: IdempotencyRecord
      plural: idempotencyrecords
      singular: idempotencyrecord
      shortNames:
      - rkey
      categories:
      - reeve
    versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
      - name: Worker
        type: string
        jsonPath: .spec.worker
      - name: Outcome
        type: string
        jsonPath: .spec.outcome
      - name: Holder
        type: string
        jsonPath: .spec.holder.name
      - name: Expires
        type: string
        jsonPath: .spec.expiresAt
      - name: Age
        type: date
        jsonPath: .metadata.creationTimestamp
      - name: Key
        type: string
        jsonPath: .spec.key
        priority: 1
      schema:
        openAPIV3Schema:
          description: The lock on one idempotency key, and then its result. It has no owner, so it outlives the Workflow.
          properties:
            spec:
              description: The state of the key, which only the operator writes. Deleting the record frees the key.
              properties:
                worker:
                  description: The Worker, or a digest of the inline program.
                  type: string
                key:
                  description: The idempotency key.
                  type: string
                ofWorker:
                  description: True for a key from the Worker's own `idempotencyKey`, which no step's key can name.
                  type: boolean
                ttl:
                  description: How long a result is kept.
                  maxLength: 42
                  minLength: 1
                  type: string
                  x-kubernetes-validations:
                  - message: write a duration like 90s, 1h30m or 7d
                    rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                undone:
                  description: How many times the work has been compensated. After each time, workers receive a new key.
                  type: integer
                inputDigest:
                  description: A digest of the input that the key stands for.
                  type: string
                askedDigest:
                  description: If reviewers corrected that input, a digest of what was asked for. The key stands for that
                    too.
                  type: string
                correction:
                  description: What those reviewers changed.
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
                holder:
                  description: The Task that does, or did, the work. Absent while the key is free.
                  properties:
                    name:
                      description: The Task's name.
                      type: string
                    uid:
                      description: The Task's UID.
                      type: string
                    work:
                      description: The Task's reeve.dev/work identifier, which a Task that resumes the same work shares.
                      type: string
                  required:
                  - name
                  - uid
                  - work
                  type: object
                started:
                  description: True once an atMostOnce Worker may have started.
                  type: boolean
                inDoubt:
                  description: True if an earlier holder's outcome is unknown. Only a success clears this.
                  type: boolean
                outcome:
                  description: How the work ended. It is absent while the work is under way.
                  enum:
                  - Succeeded
                  - Unknown
                  type: string
                output:
                  description: The output of the Task that succeeded.
                  x-kubernetes-preserve-unknown-fields: true
                expiresAt:
                  description: When this record is removed.
                  format: date-time
                  type: string
              required:
              - worker
              - key
              - ttl
              type: object
          required:
          - spec
          type: object
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    name: triggers.reeve.dev
  spec:
    group: reeve.dev
    scope: Namespaced
    names:
      kind: Trigger
      plural: triggers
      singular: trigger
      shortNames:
      - rtrigger
      categories:
      - reeve
    versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
      - name: Ready
        type: string
        jsonPath: .status.conditions[?(@.type=="Ready")].status
      - name: Template
        type: string
        jsonPath: .spec.template
      - name: URL
        type: string
        jsonPath: .status.url
      - name: Reason
        type: string
        jsonPath: .status.reason
      - name: Age
        type: date
        jsonPath: .metadata.creationTimestamp
      - name: Message
        type: string
        jsonPath: .status.message
        priority: 1
      schema:
        openAPIV3Schema:
          description: A webhook that starts a run of a WorkflowTemplate for each event.
          properties:
            spec:
              description: What to run, and how to check and read a delivery.
              properties:
                template:
                  description: The WorkflowTemplate to run. It must be granted with `reeve enable --trigger-template`.
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  type: string
                secret:
                  description: The secret that the sender signs with, or shows as its bearer token.
                  properties:
                    name:
                      description: A Secret in this namespace. It must be granted with `reeve enable --trigger-secret`.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    key:
                      description: The key within the Secret. Default `secret`.
                      maxLength: 253
                      minLength: 1
                      type: string
                  required:
                  - name
                  type: object
                verify:
                  description: 'How the sender proves itself: GitHub, StandardWebhooks or Bearer.'
                  enum:
                  - GitHub
                  - StandardWebhooks
                  - Bearer
                  type: string
                when:
                  description: An expression over `body` and `headers`. A delivery for which it is false is accepted, and
                    starts nothing.
                  maxLength: 4096
                  minLength: 1
                  type: string
                input:
                  description: 'The run''s input, which may hold expressions over `body` and `headers`. Default: the body.'
                  x-kubernetes-preserve-unknown-fields: true
                deduplicateBy:
                  description: 'Text with expressions. Deliveries for which it gives the same are one event. Default: the
                    signed id for StandardWebhooks, the body''s hash for GitHub, and nothing for Bearer.'
                  maxLength: 4096
                  minLength: 1
                  type: string
              required:
              - template
              - secret
              - verify
              type: object
            status:
              description: The URL, and whether deliveries are accepted. The receiver writes it.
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
                        description: Ready (succeeded), Reconciling (under way), Stalled (failed or cancelled) or Finished
                          (any ending).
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
                url:
                  description: Where the sender must POST its deliveries.
                  type: string
              type: object
              x-kubernetes-map-type: atomic
              default: {}
          required:
          - spec
          type: object
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    name: deliveries.reeve.dev
  spec:
    group: reeve.dev
    scope: Namespaced
    names:
      kind: Delivery
      plural: deliveries
      singular: delivery
      shortNames:
      - rdelivery
    versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
      - name: Trigger
        type: string
        jsonPath: .spec.trigger
      - name: Workflow
        type: string
        jsonPath: .spec.workflow
      - name: Age
        type: date
        jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: The receiver's record of one event, by which it knows a redelivery. Delete it to let the event run
            again.
          properties:
            spec:
              description: The event's run.
              properties:
                trigger:
                  description: The Trigger that the event was delivered to.
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  type: string
                workflow:
                  description: The name of the event's Workflow.
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  type: string
                stored:
                  description: True once that Workflow has been created. From then on, a redelivery starts nothing.
                  type: boolean
                expiresAt:
                  description: When the event is forgotten.
                  format: date-time
                  type: string
              required:
              - trigger
              - workflow
              - expiresAt
              type: object
          required:
          - spec
          type: object
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    name: filetickets.reeve.dev
  spec:
    group: reeve.dev
    scope: Namespaced
    names:
      kind: FileTicket
      plural: filetickets
      singular: fileticket
      shortNames:
      - rticket
    versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
      - name: Purpose
        type: string
        jsonPath: .spec.purpose
      - name: Age
        type: date
        jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A short-lived permission to use the namespace's files or kept logs. The `reeve` command creates it
            for you.
          properties:
            spec:
              description: What the ticket allows. The file service deletes the ticket once it has expired.
              properties:
                purpose:
                  description: Read needs the verb `get` on files.reeve.dev. Write, which includes Read, needs `create` too.
                    Logs needs `get` on pods/log.
                  enum:
                  - Read
                  - Write
                  - Logs
                  type: string
                secretHash:
                  description: The SHA-256 of the secret that the client shows to the file service, in hexadecimal.
                  maxLength: 64
                  pattern: ^[0-9a-f]{64}$
                  type: string
                expirationSeconds:
                  description: For how long after its creation the ticket can start a request. Default 600.
                  maximum: 3600
                  minimum: 1
                  type: integer
              required:
              - purpose
              - secretHash
              type: object
              x-kubernetes-validations:
              - message: a ticket cannot be changed
                rule: self == oldSelf
          required:
          - spec
          type: object
