# NOT RUN: the project's tests have no cluster. Build the Containerfile, and name its image below.
# It needs Kubernetes 1.30 or later, which added appArmorProfile. An older cluster takes it if that
# field gives way to this annotation of the pod:
#   container.apparmor.security.beta.kubernetes.io/numatop: unconfined
# The namespace must allow the "privileged" Pod Security level, for hostPID and the capabilities.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: numatop
  labels:
    app.kubernetes.io/name: numatop
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: numatop
  template:
    metadata:
      labels:
        app.kubernetes.io/name: numatop
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "10873"
    spec:
      hostPID: true
      automountServiceAccountToken: false
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists
      containers:
        - name: numatop
          image: numatop
          imagePullPolicy: IfNotPresent
          args: [serve, --listen, ":10873"]
          ports:
            - name: metrics
              containerPort: 10873
          readinessProbe:
            httpGet:
              path: /
              port: metrics
          # No CPU limit: a throttled collector loses records. Rings count as memory.
          resources:
            requests:
              cpu: 20m
              memory: 96Mi
            limits:
              memory: 512Mi
          securityContext:
            # Kubernetes gives added capabilities to root only.
            runAsUser: 0
            readOnlyRootFilesystem: true
            # The runtimes' default profiles refuse move_pages, and reading unconfined processes.
            seccompProfile:
              type: Unconfined
            appArmorProfile:
              type: Unconfined
            capabilities:
              drop: [ALL]
              # Add SYS_ADMIN where kernel.perf_event_paranoid is above 2.
              add: [PERFMON, SYS_PTRACE, DAC_READ_SEARCH, IPC_LOCK]
          volumeMounts:
            # Only the names of its directories are read, which are those of the pods.
            - name: pod-names
              mountPath: /var/log/pods
              readOnly: true
      volumes:
        - name: pod-names
          hostPath:
            path: /var/log/pods
            type: Directory
