# Generated from operator/reeve/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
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
                    description: 'NetworkPolicies, each written by an admin to select the label network.reeve.dev/NAME: "true".'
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
                description: 'People who must approve every call: as a step, fallback, validator, tool, compensation or standalone
                  Task.'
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
