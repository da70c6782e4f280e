"""An OAuth authorisation server that gives JWTs for client credentials."""

import base64
import time
import uuid
from typing import Any
from urllib.parse import parse_qsl

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm

from .web import Request

CLIENT_SECRET = "client-secret"


class Issuer:
    def __init__(self) -> None:
        self.url = ""
        self.lifetime = 600
        self.granted: list[str] = []
        self.rotate_key()

    def rotate_key(self) -> None:
        self._key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
        self._key_id = uuid.uuid4().hex

    def token(self, **claims: Any) -> str:
        claims = {"iss": self.url, "exp": int(time.time()) + self.lifetime, **claims}
        return jwt.encode(claims, self._key, "RS256", {"kid": self._key_id})

    def answer(self, request: Request) -> tuple[int, Any]:
        match request.path:
            case "/.well-known/oauth-authorization-server":
                return 200, {
                    "issuer": self.url,
                    "authorization_endpoint": f"{self.url}/authorize",
                    "token_endpoint": f"{self.url}/token",
                    "jwks_uri": f"{self.url}/keys",
                    "response_types_supported": ["code"],
                    "grant_types_supported": ["client_credentials"],
                    "token_endpoint_auth_methods_supported": ["client_secret_basic"],
                }
            case "/keys":
                key = RSAAlgorithm.to_jwk(self._key.public_key(), as_dict=True)
                return 200, {"keys": [{**key, "kid": self._key_id, "alg": "RS256", "use": "sig"}]}
            case "/token":
                return self._grant(request)
        return 404, {"error": "not_found"}

    def _grant(self, request: Request) -> tuple[int, Any]:
        form = dict(parse_qsl(request.body.decode()))
        client, _, secret = base64.b64decode(request.authorization.removeprefix("Basic ")).decode().partition(":")
        if secret != CLIENT_SECRET or form.get("grant_type") != "client_credentials":
            return 401, {"error": "invalid_client"}
        self.granted.append(client)
        token = self.token(sub=client, aud=form.get("resource", ""), scope=form.get("scope", ""))
        return 200, {"access_token": token, "token_type": "Bearer", "expires_in": self.lifetime}
