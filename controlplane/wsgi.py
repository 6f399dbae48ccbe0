import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import reverse

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "controlplane.settings")
application = get_wsgi_application()

reverse("healthz")  # Imports every view now, and not during a worker's first request.
gc.freeze()  # Or a request would now and then wait 100 ms for the collector to walk all that code.
gc.set_threshold(20_000)  # A long list makes thousands of objects, and hardly any cycles.
