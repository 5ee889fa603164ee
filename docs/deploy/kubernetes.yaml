# Two web replicas, and a worker for each of dev and prod. You provide PostgreSQL, the git server and the ingress.
# docs/deploying.md says how to create the Secrets that this file refers to.
apiVersion: v1
kind: Namespace
metadata:
  name: sutler
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
# The settings that must be the same on every replica. The secret ones are in the Secret sutler-settings.
apiVersion: v1
kind: ConfigMap
metadata:
  name: sutler-settings
  namespace: sutler
data:
  SUTLER_BASE_URL: https://sutler.example.com
  SUTLER_TRUSTED_PROXIES: 192.0.2.0/24 # The addresses of your ingress controller.
  SUTLER_FORGE: github
  SUTLER_FORGE_REPO: example/platform
  SUTLER_OIDC_ISSUER: https://id.example.com
  SUTLER_OIDC_CLIENT_ID: sutler
  SUTLER_SECRET_KEY_FILE: /etc/sutler/key/secret.key
  SUTLER_CONFIG: /etc/sutler/config/server.hcl
---
apiVersion: v1
kind: Service
metadata:
  name: sutler
  namespace: sutler
spec:
  selector: {app.kubernetes.io/name: sutler, app.kubernetes.io/component: web}
  ports:
    - {name: http, port: 80, targetPort: http}
---
# Gives every pod a DNS name, even if it is not ready, for the StatefulSets and for Prometheus.
apiVersion: v1
kind: Service
metadata:
  name: sutler-pods
  namespace: sutler
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: sutler}
  ports:
    - {name: http, port: 8080, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sutler-web
  namespace: sutler
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: sutler, app.kubernetes.io/component: web}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sutler-web
  namespace: sutler
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: sutler, app.kubernetes.io/component: web}
  template:
    metadata:
      labels: {app.kubernetes.io/name: sutler, app.kubernetes.io/component: web}
    spec:
      terminationGracePeriodSeconds: 45
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: sutler, app.kubernetes.io/component: web}
      automountServiceAccountToken: false
      enableServiceLinks: false # Service links would add variables that look like Sutler's settings.
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: sutler
          image: registry.example.com/sutler:TAG # No image is published, so build your own.
          envFrom:
            - configMapRef: {name: sutler-settings}
            - secretRef: {name: sutler-settings}
          env:
            - {name: SUTLER_ROLE, value: web}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            preStop: # Gives the ingress time to stop sending calls here.
              exec: {command: [sleep, "5"]}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/sutler}
            - {name: tmp, mountPath: /tmp}
            - {name: key, mountPath: /etc/sutler/key, readOnly: true}
            - {name: config, mountPath: /etc/sutler/config, readOnly: true}
      volumes:
        - {name: data, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        - {name: key, secret: {secretName: sutler-key}}
        - {name: config, secret: {secretName: sutler-web}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: sutler-worker-dev
  namespace: sutler
spec:
  replicas: 1
  serviceName: sutler-pods
  selector:
    matchLabels: {app.kubernetes.io/name: sutler, app.kubernetes.io/component: worker-dev}
  template:
    metadata:
      labels: {app.kubernetes.io/name: sutler, app.kubernetes.io/component: worker-dev}
    spec:
      terminationGracePeriodSeconds: 450 # Keep this above SUTLER_DRAIN plus two minutes, so that stopped applies can save their state.
      automountServiceAccountToken: false
      enableServiceLinks: false # Service links would add variables that look like Sutler's settings.
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: sutler
          image: registry.example.com/sutler:TAG # No image is published, so build your own.
          envFrom:
            - configMapRef: {name: sutler-settings}
            - secretRef: {name: sutler-settings}
          env:
            - {name: SUTLER_ROLE, value: worker}
            - {name: SUTLER_ENVIRONMENTS, value: dev}
            - {name: SUTLER_DRAIN, value: 5m}
            - {name: SUTLER_STOP_APPLIES, value: "true"}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            # No memory limit: reaching one would kill every apply in the pod.
            requests: {cpu: "1", memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/sutler}
            - {name: tmp, mountPath: /tmp}
            - {name: key, mountPath: /etc/sutler/key, readOnly: true}
            - {name: config, mountPath: /etc/sutler/config, readOnly: true}
      volumes:
        - {name: tmp, emptyDir: {}}
        - {name: key, secret: {secretName: sutler-key}}
        - {name: config, secret: {secretName: sutler-worker-dev}}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: sutler-worker-prod
  namespace: sutler
spec:
  replicas: 1
  serviceName: sutler-pods
  selector:
    matchLabels: {app.kubernetes.io/name: sutler, app.kubernetes.io/component: worker-prod}
  template:
    metadata:
      labels: {app.kubernetes.io/name: sutler, app.kubernetes.io/component: worker-prod}
    spec:
      terminationGracePeriodSeconds: 1050 # Keep this above SUTLER_DRAIN plus two minutes, so that stopped applies can save their state.
      automountServiceAccountToken: false
      enableServiceLinks: false # Service links would add variables that look like Sutler's settings.
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: sutler
          image: registry.example.com/sutler:TAG # No image is published, so build your own.
          envFrom:
            - configMapRef: {name: sutler-settings}
            - secretRef: {name: sutler-settings}
          env:
            - {name: SUTLER_ROLE, value: worker}
            - {name: SUTLER_ENVIRONMENTS, value: prod}
            - {name: SUTLER_DRAIN, value: 15m}
            - {name: SUTLER_STOP_APPLIES, value: "true"}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            # No memory limit: reaching one would kill every apply in the pod.
            requests: {cpu: "1", memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/sutler}
            - {name: tmp, mountPath: /tmp}
            - {name: key, mountPath: /etc/sutler/key, readOnly: true}
            - {name: config, mountPath: /etc/sutler/config, readOnly: true}
      volumes:
        - {name: tmp, emptyDir: {}}
        - {name: key, secret: {secretName: sutler-key}}
        - {name: config, secret: {secretName: sutler-worker-prod}}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
